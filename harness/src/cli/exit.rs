//! How a command ends: what it prints, and its exit code.

use std::fmt::Display;
use std::io::{ErrorKind, Write, stdout};
use std::process::ExitCode;

use anyhow::{Context, Error, Result};

use crate::driver::{Interrupted, Refused, remark};

pub(super) const HELP: &str = "\
Exit codes:
    0  finished, and the diagnostics pass
    1  the run failed; work done so far is kept
    2  bad arguments or files; nothing was simulated
    3  finished, but the result is not to be trusted; the verdict says why
  130  interrupted; with --out, the same command goes on from there";

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// It finished, and the diagnostics pass.
    Passed = 0,
    /// The run failed.
    Failed = 1,
    /// The arguments or files are bad.
    Refused = 2,
    /// It finished, but the result is not to be trusted.
    Doubtful = 3,
    /// A signal stopped it.
    Interrupted = 130,
}

impl Exit {
    /// Says what went wrong, on standard error.
    pub(super) fn report(error: &Error) -> Self {
        let (exit, message) = if error.is::<Interrupted>() {
            (Self::Interrupted, error.to_string())
        } else if error.is::<Refused>() {
            (Self::Refused, format!("error: {error:#}"))
        } else {
            (Self::Failed, format!("error: {error:#}"))
        };
        remark(message);
        exit
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Prints a line to standard output. A reader that has seen enough, as `head` does, is no error.
pub fn print(text: impl Display) -> Result<()> {
    match writeln!(stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}
