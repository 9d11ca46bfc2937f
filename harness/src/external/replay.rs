//! One call of a past run, made again.

use std::{
    io::Write,
    path::Path,
    process::{ExitStatus, Stdio},
};

use anyhow::{Context, Result};

use super::{Request, log, session::Session};
use crate::input::Command;

/// A call that a run has recorded.
pub struct Replay {
    command: Command,
    request: Request,
}

impl Replay {
    /// Finds call `number` in the folder of a run.
    pub fn find(run: &Path, number: u64) -> Result<Self> {
        let command = log::read_command(run)?;
        let (mut line, mut nearest) = (None, None::<u64>);
        log::read_records(run, |record| {
            if nearest.is_none_or(|n| record.number.abs_diff(number) < n.abs_diff(number)) {
                nearest = Some(record.number);
            }
            if record.number == number {
                line = Some(record.request);
            }
        })?;
        let nearest = nearest.with_context(|| format!("{} has no calls", run.display()))?;
        let line = line.with_context(|| {
            format!(
                "{} has no record of call {number}; the nearest is {nearest}",
                run.display()
            )
        })?;
        let request = Request { number, line };
        Ok(Self { command, request })
    }

    /// The seed and the named parameters.
    pub fn describe(&self) -> String {
        self.command.describe(&self.request.line)
    }

    /// Makes the call in a new process, which writes to `out` and to our standard error.
    ///
    /// Returns `None` if it timed out.
    pub fn run(&self, out: &mut impl Write) -> Result<Option<ExitStatus>> {
        Session::start(&self.command, &self.request, Stdio::inherit())?.show(&self.request, out)
    }
}
