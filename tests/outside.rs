//! The command line, compiled outside the crate, where it can reach only the public API.

#[path = "../src/cli/mod.rs"]
mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
