//! Shares jobs among threads and ranks. It knows nothing of samplers or files.

mod cluster;
mod dealer;
#[cfg(feature = "mpi")]
mod mpi;
mod team;

pub use cluster::{Cluster, Network};
pub(super) use dealer::{Dealer, Early, Pace, Piece};
pub(super) use team::{Desk, employ};
pub use team::{available_threads, parallel_map};
