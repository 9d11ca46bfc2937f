//! `agnesi replay`: one call of a run's program, made again.

use std::{io, path::PathBuf};

use anyhow::Result;

use super::Exit;
use crate::{
    driver::{OrRefuse, remark},
    external::Replay,
};

#[derive(clap::Args)]
pub struct Args {
    /// The run's folder, as given to --out
    dir: PathBuf,
    /// The number of the call, as given in a warning or in DIR/calls
    number: u64,
}

/// Shows the program's output. The exit code is 1 if it crashes or times out.
pub fn run(args: Args) -> Result<Exit> {
    let replay = Replay::find(&args.dir, args.number).or_refuse()?;
    remark(format_args!("call {}: {}", args.number, replay.describe()));
    match replay.run(&mut io::stdout())? {
        Some(status) if status.success() => return Ok(Exit::Passed),
        Some(status) => remark(format_args!("the program ended with {status}")),
        None => remark("the program timed out, and was killed"),
    }
    Ok(Exit::Failed)
}
