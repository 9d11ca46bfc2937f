//! `agnesi reproduce`: the published experiments.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};

use super::{Exit, list::BuiltIn, parse, print, shared::MAX_THREADS};
use crate::driver::available_threads;
use crate::experiments::{self, Reproduction, Size};

#[derive(clap::Args)]
pub struct Args {
    /// One experiment [default: all]
    #[arg(value_parser = names())]
    experiment: Option<String>,

    /// Use the published sizes and replicates
    #[arg(long)]
    full: bool,

    /// The folder for the tables, figures and report; finished work there is not done again
    /// [default: reproduction-reduced or reproduction-full]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// How many replicates run at once [default: one for each core]
    #[arg(long, value_name = "T", value_parser = parse::count::<usize>(MAX_THREADS))]
    threads: Option<usize>,

    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
}

fn names() -> PossibleValuesParser {
    let entries = BuiltIn::reproduce().entries.into_iter();
    PossibleValuesParser::new(entries.map(|(name, about)| PossibleValue::new(name).help(about)))
}

pub fn run(args: Args) -> Result<Exit> {
    let size = if args.full { Size::Full } else { Size::Reduced };
    let reproduction = Reproduction {
        folder: args
            .out
            .unwrap_or_else(|| format!("reproduction-{}", size.name()).into()),
        size,
        threads: args.threads.unwrap_or_else(available_threads),
        quiet: args.quiet,
    };
    let mut chosen = experiments::ALL.to_vec();
    chosen.retain(|experiment| {
        args.experiment
            .as_ref()
            .is_none_or(|name| name == experiment.name)
    });
    print(reproduction.run(&chosen)?)?;
    Ok(Exit::Passed)
}
