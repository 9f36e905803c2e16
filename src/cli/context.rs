//! What every command works with: values, output, progress and Ctrl-C.

use std::io::{self, BufWriter, Stdout, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use clap::CommandFactory;
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;

use super::options::Common;
use crate::base::budget::Limits;
use crate::base::error::{Error, Result, error, fail};
use crate::base::progress::Progress;
use crate::base::rows::Cell;
use crate::ingest::Builder;
use crate::render::{Output, plain};
use crate::rules::{Builtin, Ruleset, read};
use crate::store::Catalogue;
use crate::value::Values;

/// One line on standard error. If that is closed too, there is nobody left to tell.
fn say(line: &str) {
    writeln!(io::stderr(), "{line}").ok();
}

pub(super) fn complain(cause: &Error) {
    let message = cause.to_string();
    let printable =
        message.contains(char::is_control).then(|| plain(&Cell::Text(message.as_str().into())));
    say(&format!("error: {}", printable.unwrap_or(message)));
}

/// Ends the program as clap does for a wrong call.
pub(super) fn wrong_call(message: impl std::fmt::Display) -> ! {
    super::Cli::command().error(clap::error::ErrorKind::InvalidValue, message).exit()
}

/// A progress bar on standard error, which indicatif hides unless that is a terminal.
#[derive(Default)]
pub(super) struct Bar(Mutex<Option<ProgressBar>>);

impl Bar {
    pub(super) fn clear(&self) {
        self.0.lock().take().inspect(|bar| bar.finish_and_clear());
    }
}

impl Progress for Bar {
    fn stage(&self, title: &str, total: u64) {
        self.clear();
        let template = if total == 0 {
            "{spinner} {msg}"
        } else {
            "{msg} {wide_bar} {human_pos}/{human_len}, {eta} left"
        };
        let style = ProgressStyle::with_template(template).expect("a valid template");
        let bar = ProgressBar::new(total).with_style(style).with_message(title.to_string());
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
            *self.0.lock() = Some(bar);
        }
    }

    fn advance(&self, steps: u64) {
        self.0.lock().as_ref().inspect(|bar| bar.inc(steps));
    }

    fn note(&self, message: &str) {
        self.clear();
        say(&format!("note: {message}"));
    }
}

pub(super) struct Context {
    pub(super) values: Values,
    pub(super) out: Output<BufWriter<Stdout>>,
    pub(super) bar: Arc<Bar>,
    /// As it was typed: a catalogue may hold rulesets that are not built in.
    pub(super) named_ruleset: Option<String>,
    /// Whether some input was bad, though the command went on.
    pub(super) failed: bool,
    pub(super) has_timeout: bool,
    limits: Limits,
    interrupted: Arc<AtomicBool>,
}

impl Context {
    pub(super) fn new(common: Common) -> Result<Self> {
        if common.misere {
            fail!(Input, "gamecat handles normal play only, not misère play");
        }
        if let Some(threads) = common.threads {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
            pool.build_global()
                .map_err(|cause| error!(Io, "cannot start {threads} threads: {cause}"))?;
        }
        let interrupted = Arc::new(AtomicBool::new(false));
        let flag = interrupted.clone();
        let bar = Arc::<Bar>::default();
        let limits = Limits::new()
            .whole_process()
            .progress(bar.clone())
            .interrupt(move || flag.load(SeqCst));
        let limits = common.max_memory.into_iter().fold(limits, Limits::max_memory);
        let limits = common.timeout.into_iter().fold(limits, Limits::timeout);
        Ok(Self {
            values: Values::try_new(limits.clone())?,
            out: Output::new(common.format, BufWriter::with_capacity(1 << 16, io::stdout())),
            bar,
            named_ruleset: common.ruleset,
            failed: false,
            has_timeout: common.timeout.is_some(),
            limits,
            interrupted,
        })
    }

    pub(super) fn ruleset(&self) -> Builtin {
        let named = self.named_ruleset.as_deref().map(str::parse).transpose();
        named.unwrap_or_else(|cause| wrong_call(cause)).unwrap_or(Builtin::Domineering)
    }

    /// Starts again with an empty arena, to free the memory of the old one.
    pub(super) fn renew_values(&mut self, restart_clock: bool) -> Result<()> {
        let budget = &self.values.arena().budget;
        Values::try_new(if restart_clock { self.limits.clone() } else { budget.remaining() })
            .map(|values| self.values = values)
    }

    /// For a command that writes: Ctrl-C asks it to stop, and a second one insists.
    pub(super) fn catch_interrupts(&self) {
        let interrupted = self.interrupted.clone();
        let handler = move || {
            if interrupted.swap(true, SeqCst) {
                say("error: interrupted");
                std::process::exit(1);
            }
        };
        // Without a handler Ctrl-C kills the program, which a catalogue survives.
        ctrlc::set_handler(handler).ok();
    }

    pub(super) fn builder(&self, path: &Path) -> Result<Builder> {
        self.catch_interrupts();
        Builder::open(path, &self.values)
    }

    pub(super) fn catalogue(&self, path: impl AsRef<Path>) -> Result<Catalogue> {
        Catalogue::open_within(path, &self.values)
    }

    pub(super) fn position<P: Ruleset>(&self, text: &str) -> Result<P> {
        read(&self.values.arena().budget, text)
    }

    pub(super) fn finish(&mut self, succeeded: bool) -> Result<()> {
        self.bar.clear();
        self.out.finish(succeeded && !self.failed)
    }
}
