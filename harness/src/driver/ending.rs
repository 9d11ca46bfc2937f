//! The kinds of error that callers tell apart from a run that failed.

use std::fmt;

/// The arguments or files are bad, and nothing was simulated.
#[derive(Debug)]
pub struct Refused(anyhow::Error);

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

impl std::error::Error for Refused {}

/// Marks the errors of a set-up step as [`Refused`].
pub trait OrRefuse<T> {
    /// Wraps the error in [`Refused`].
    fn or_refuse(self) -> anyhow::Result<T>;
}

impl<T, E: Into<anyhow::Error>> OrRefuse<T> for Result<T, E> {
    fn or_refuse(self) -> anyhow::Result<T> {
        self.map_err(|error| Refused(error.into()).into())
    }
}

/// The run was asked to stop, by Ctrl-C or by a signal.
#[derive(Clone, Copy, Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}

/// This rank has done its part of the run, and the first rank has the result.
#[derive(Clone, Copy, Debug)]
pub struct Dismissed;

impl fmt::Display for Dismissed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("only the first rank has the result")
    }
}

impl std::error::Error for Dismissed {}
