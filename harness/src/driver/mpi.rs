//! MPI as the network of a cluster.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use mpi::Threading;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, MatchedReceiveVec, Source};

use super::Network;

/// A rank that has waited this long no longer expects an answer at once.
const SPIN: Duration = Duration::from_micros(50);
const LONGEST_NAP: Duration = Duration::from_millis(1);

/// Calls `body` between the start and the end of MPI.
pub(super) fn with_network<R>(body: impl FnOnce(World) -> Result<R>) -> Result<R> {
    let (_universe, threading) = mpi::initialize_with_threading(Threading::Serialized)
        .context("MPI can be started only once")?;
    ensure!(
        threading >= Threading::Serialized,
        "this MPI library cannot be called from threads"
    );
    body(World)
}

/// All processes that `mpiexec` started.
#[derive(Debug)]
pub(super) struct World;

impl Network for World {
    fn rank(&self) -> usize {
        SimpleCommunicator::world().rank() as usize
    }

    fn size(&self) -> usize {
        SimpleCommunicator::world().size() as usize
    }

    fn send(&self, rank: usize, message: &[u8]) {
        SimpleCommunicator::world()
            .process_at_rank(rank as i32)
            .send(message);
    }

    /// MPI's blocking receive spins, which would take a core from the simulators. Napping for a
    /// small part of the time waited so far adds only that part to any wait.
    fn receive(&self) -> (usize, Vec<u8>) {
        let world = SimpleCommunicator::world();
        let started = Instant::now();
        loop {
            if let Some(arrived) = world.any_process().immediate_matched_probe() {
                let (message, status) = arrived.matched_receive_vec();
                return (status.source_rank() as usize, message);
            }
            match started.elapsed() {
                waited if waited < SPIN => thread::yield_now(),
                waited => thread::sleep(LONGEST_NAP.min(waited / 8)),
            }
        }
    }
}
