//! The command line. Each subcommand has a file with its `Args` and its `run`.

mod abc;
mod exit;
mod list;
mod mcmc;
mod model_file;
mod new;
pub mod parse;
mod replay;
mod reproduce;
mod shared;

use std::process::ExitCode;

use agnesi::simd::{self, InstructionSet};
use clap::{Parser, Subcommand};

use exit::{Exit, print};
use shared::Shared;

use crate::driver::interrupt;

const FIRST_STEPS: &str = "\
To begin:
  agnesi abc influenza                   fit a built-in model
  agnesi new mine --language python      write a model of your own
  agnesi abc mine/model.toml --out run   fit it, and keep the draws and a report";

/// Bayesian inference without gradients: ABC for simulators, and MCMC for densities.
#[derive(Parser)]
#[command(name = "agnesi", version, after_help = FIRST_STEPS, after_long_help = format!("{FIRST_STEPS}\n\n{}", exit::HELP))]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// Use no wider vector instructions than these. It changes only the speed.
    #[arg(long, global = true, hide = true, default_value = "avx512", value_parser = parse::one_of(INSTRUCTIONS))]
    instructions: InstructionSet,
}

const INSTRUCTIONS: [(&str, InstructionSet); 3] = [
    ("baseline", InstructionSet::Baseline),
    ("avx2", InstructionSet::Avx2),
    ("avx512", InstructionSet::Avx512),
];

#[derive(Subcommand)]
enum Command {
    /// Fit a model that can be simulated, by approximate Bayesian computation
    Abc(abc::Args),
    /// Draw from a density, with no gradient and no tuning
    Mcmc(mcmc::Args),
    /// Write a small working model to edit
    New(new::Args),
    /// Show the built-in models and experiments
    List,
    /// Make one call of a run's program again, and show its output
    Replay(replay::Args),
    /// Repeat the experiments of the two papers, and set the results beside the published ones
    Reproduce(reproduce::Args),
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let result = interrupt::catch().and_then(|()| {
        simd::limit(cli.instructions);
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
