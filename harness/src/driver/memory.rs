//! The limit on a run's memory.

use anyhow::{Result, ensure};
use indicatif::HumanBytes;

/// The most bytes that a sampler or its draws may take.
const LIMIT: u64 = 4 << 30;

/// Checks that so many `f64` numbers are within the limit. `what` needs them.
pub(super) fn check_memory(numbers: f64, what: &str) -> Result<()> {
    let bytes = numbers * size_of::<f64>() as f64;
    ensure!(
        bytes <= LIMIT as f64,
        "{what} would need {} of memory, and the limit is {}",
        HumanBytes(bytes as u64),
        HumanBytes(LIMIT),
    );
    Ok(())
}
