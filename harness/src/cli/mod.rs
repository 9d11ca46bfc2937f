//! The command line. Each subcommand has a file with its `Args` and its `run`.

mod abc;
mod exit;
mod list;
mod mcmc;
mod new;
pub mod parse;
mod replay;
mod reproduce;
mod shared;

use std::process::ExitCode;

use agnesi::simd::{self, InstructionSet};
use clap::{Parser, Subcommand, ValueEnum};

pub use exit::{Exit, print};
pub use shared::Shared;

use crate::driver::interrupt;

/// Bayesian inference without gradients: ABC for simulators, and MCMC for densities.
#[derive(Parser)]
#[command(name = "agnesi", version, after_long_help = exit::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Use no wider vector instructions than these. It changes only the speed.
    #[arg(long, global = true, hide = true, value_enum, default_value_t = Instructions::Avx512)]
    instructions: Instructions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Instructions {
    Baseline,
    Avx2,
    Avx512,
}

impl From<Instructions> for InstructionSet {
    fn from(instructions: Instructions) -> Self {
        match instructions {
            Instructions::Baseline => Self::Baseline,
            Instructions::Avx2 => Self::Avx2,
            Instructions::Avx512 => Self::Avx512,
        }
    }
}

#[derive(Subcommand)]
enum Command {
    /// Fit a model that can be simulated, by approximate Bayesian computation
    Abc(abc::Args),
    /// Show the built-in models and experiments
    List,
    Mcmc(mcmc::Args),
    /// Write a small working model to edit
    New(new::Args),
    /// Make one call of a run's program again, and show its output
    Replay(replay::Args),
    Reproduce(reproduce::Args),
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = interrupt::catch().and_then(|()| {
        simd::limit(cli.instructions.into());
        match cli.command {
            Command::Abc(args) => abc::run(args),
            Command::List => list::run(),
            Command::Mcmc(args) => mcmc::run(args),
            Command::New(args) => new::run(args),
            Command::Replay(args) => replay::run(args),
            Command::Reproduce(args) => reproduce::run(args),
        }
    });
    result.unwrap_or_else(|error| Exit::report(&error)).into()
}
