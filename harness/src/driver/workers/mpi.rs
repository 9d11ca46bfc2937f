//! MPI as the network of a cluster.

use std::mem::ManuallyDrop;
use std::ops::Range;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use mpi::Threading;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, MatchedReceiveVec, Source};

use super::Network;

const LONGEST_NAP: Duration = Duration::from_millis(1);

/// Calls `body` between the start and the end of MPI.
pub(super) fn with_network<R>(body: impl FnOnce(World) -> Result<R>) -> Result<R> {
    let (universe, threading) = mpi::initialize_with_threading(Threading::Serialized)
        .context("MPI can be started only once")?;
    ensure!(
        threading >= Threading::Serialized,
        "this MPI library cannot be called from threads"
    );
    // Ending MPI waits for every rank, so a panic must skip it for the launcher to end the job.
    let universe = ManuallyDrop::new(universe);
    let result = body(World);
    drop(ManuallyDrop::into_inner(universe));
    result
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

    /// A long message waits for its receiver, so all are posted before any is awaited.
    fn send(&self, ranks: Range<usize>, message: &[u8]) {
        let world = SimpleCommunicator::world();
        mpi::request::scope(|scope| {
            let post = |rank| {
                world
                    .process_at_rank(rank as i32)
                    .immediate_send(scope, message)
            };
            let mut requests: Vec<_> = ranks.map(post).collect();
            patiently(|| {
                requests = requests
                    .drain(..)
                    .filter_map(|request| request.test().err())
                    .collect();
                requests.is_empty().then_some(())
            });
        });
    }

    fn receive(&self) -> (usize, Vec<u8>) {
        let world = SimpleCommunicator::world();
        let arrived = patiently(|| world.any_process().immediate_matched_probe());
        let (message, status) = arrived.matched_receive_vec();
        (status.source_rank() as usize, message)
    }
}

/// Polls until there is something. MPI's own waits spin, which would take cores from the
/// simulators; napping for a small part of the time waited so far adds only that part to a wait.
fn patiently<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        // One call may do no more than take a message off the wire, for the next to find.
        if let Some(ready) = poll().or_else(&mut poll) {
            return ready;
        }
        thread::sleep(LONGEST_NAP.min(started.elapsed() / 8));
    }
}
