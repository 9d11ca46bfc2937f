//! The command line. Each subcommand has a file with its `Args` and its `run`.

mod exit;
mod mcmc;
mod new;
pub mod parse;
mod replay;
mod shared;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

pub use exit::{Exit, print};
pub use shared::Shared;

use crate::driver::interrupt;

/// Bayesian inference without gradients: ABC for simulators, and MCMC for densities.
#[derive(Parser)]
#[command(name = "agnesi", version, after_long_help = exit::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Mcmc(mcmc::Args),
    /// Write a small working model to edit
    New(new::Args),
    /// Make one call of a run's program again, and show its output
    Replay(replay::Args),
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = interrupt::catch().and_then(|()| match cli.command {
        Command::Mcmc(args) => mcmc::run(args),
        Command::New(args) => new::run(args),
        Command::Replay(args) => replay::run(args),
    });
    result.unwrap_or_else(|error| Exit::report(&error)).into()
}
