//! Runs the samplers on threads or MPI ranks, with progress, checkpoints and result files.

mod abc;
mod chains;
mod cluster;
mod dealer;
mod ending;
mod folder;
pub mod interrupt;
mod mcmc;
#[cfg(feature = "mpi")]
mod mpi;
mod progress;
mod run;
mod team;

pub use abc::{
    AbcOptions, CustomDistance, DEFAULT_BUDGET, DEFAULT_DRAWS, Refine, SharedPrior, Simulate, Study,
};
pub use chains::{Chain, Leg};
pub use cluster::{Cluster, Network};
pub use ending::{Dismissed, Interrupted, OrRefuse, Refused};
pub use mcmc::{Density, Mcmc};
pub(crate) use progress::Progress;
pub use run::{DEFAULT_SEED, Run, Started, check_memory};
pub use team::{available_threads, parallel_map};
