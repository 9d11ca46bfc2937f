//! Ctrl-C and SIGTERM, as a flag that runs look at.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

use super::Interrupted;

/// Set once a signal has come.
pub static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on, Ctrl-C, SIGTERM and SIGHUP make runs save their work and return [`Interrupted`].
///
/// Call it once. A second signal ends the process at once.
pub fn catch() -> Result<()> {
    let handler = || {
        if REQUESTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    };
    ctrlc::set_handler(handler).context("cannot catch Ctrl-C")
}

/// Whether a signal has come.
pub fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}

/// An error once a signal has come.
pub fn check() -> Result<(), Interrupted> {
    if requested() {
        Err(Interrupted)
    } else {
        Ok(())
    }
}
