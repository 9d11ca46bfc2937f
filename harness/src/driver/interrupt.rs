//! Ctrl-C and SIGTERM, as a flag that runs look at.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::Interrupted;

/// Set once a signal has come.
static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// `timeout` and batch systems deliver one signal twice, which must not cost the checkpoint.
const ECHO: Duration = Duration::from_millis(500);

/// From now on, Ctrl-C and SIGTERM make runs save their work and return [`Interrupted`].
///
/// Another signal a second later ends the process at once. SIGHUP is left alone, for `nohup`.
pub fn catch() -> Result<()> {
    let impatient = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        flag::register_conditional_shutdown(signal, 130, impatient.clone())
            .and_then(|_| flag::register(signal, REQUESTED.clone()))
            .context("cannot catch signals")?;
    }
    thread::spawn(move || {
        while !requested() {
            thread::sleep(ECHO);
        }
        thread::sleep(ECHO);
        impatient.store(true, Ordering::Relaxed);
    });
    Ok(())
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
