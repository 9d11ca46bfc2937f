//! Runs the samplers on threads or MPI ranks, with progress, checkpoints and result files.

mod chains;
mod ending;
mod folder;
pub mod interrupt;
mod progress;
mod run;
mod team;

pub use chains::{Chain, Leg};
pub use ending::{Interrupted, OrRefuse, Refused};
pub use run::{DEFAULT_SEED, Run, Started, check_memory};
pub use team::{available_threads, parallel_map};
