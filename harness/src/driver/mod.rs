//! Runs the samplers on threads or MPI ranks, with progress, checkpoints and result files.

mod chains;
mod cluster;
mod ending;
mod folder;
pub mod interrupt;
mod mcmc;
#[cfg(feature = "mpi")]
mod mpi;
mod progress;
mod run;
mod team;

pub use chains::{Chain, Leg};
pub use cluster::{Cluster, Network};
pub use ending::{Dismissed, Interrupted, OrRefuse, Refused};
pub use mcmc::{Density, Mcmc};
pub use run::{DEFAULT_SEED, Run, Started, check_memory};
pub use team::{available_threads, parallel_map};
