//! Shell completions and the man pages, made from the definitions of the commands.

use std::path::PathBuf;

use clap::Args;
use gamecat::Result;

use super::cells::unwritten;
use super::context::Context;

#[derive(Args)]
pub(super) struct Completions {
    /// The shell
    shell: clap_complete::Shell,
}

impl Completions {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut (context.grammar)(), "gamecat", &mut script);
        context.out.text(&String::from_utf8_lossy(&script))
    }
}

#[derive(Args)]
pub(super) struct Man {
    /// Write a page for every command into this folder, which is made if there is none
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
}

impl Man {
    pub(super) fn run(self, context: &mut Context) -> Result<()> {
        if let Some(folder) = self.out {
            let written = std::fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to((context.grammar)(), &folder));
            return written.map_err(|cause| unwritten(folder.display(), cause));
        }
        let mut page = Vec::new();
        clap_mangen::Man::new((context.grammar)()).render(&mut page).expect("a Vec takes any text");
        context.out.text(&String::from_utf8_lossy(&page))
    }
}
