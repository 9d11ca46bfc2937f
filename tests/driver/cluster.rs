//! What ranks say to each other, over channels in place of MPI.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;
use std::time::Duration;

use agnesi::Stream;
use agnesi::abc::{Batch, Model};
use agnesi_harness::driver::{AbcOptions, Cluster, Interrupted, Network, Refused, Simulate};
use anyhow::{Result, bail, ensure};

use crate::library::{noisy, quiet_run, study};

#[derive(Debug)]
struct Channels {
    rank: usize,
    inbox: Mutex<Receiver<(usize, Vec<u8>)>>,
    others: Vec<Sender<(usize, Vec<u8>)>>,
}

impl Network for Channels {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.others.len()
    }

    fn send(&self, ranks: Range<usize>, message: &[u8]) {
        for other in &self.others[ranks] {
            let sent = other.send((self.rank, message.to_vec()));
            sent.expect("no rank leaves while a message may still come");
        }
    }

    fn receive(&self) -> (usize, Vec<u8>) {
        let inbox = self
            .inbox
            .try_lock()
            .expect("one thread at a time uses the network");
        inbox
            .recv_timeout(Duration::from_secs(60))
            .expect("the ranks are deadlocked")
    }
}

/// Runs `body` on three ranks, and returns what the first got.
fn on_three_ranks<R: Send>(body: impl Fn(&Cluster) -> Result<R> + Sync) -> Result<R> {
    let (others, inboxes): (Vec<_>, Vec<_>) = (0..3).map(|_| channel()).unzip();
    let mut networks = inboxes
        .into_iter()
        .enumerate()
        .map(|(rank, inbox)| Channels {
            rank,
            inbox: Mutex::new(inbox),
            others: others.clone(),
        });
    let first = networks.next().unwrap();
    thread::scope(|scope| {
        for network in networks {
            scope.spawn(|| assert!(Cluster::over(network, &body).unwrap().is_none()));
        }
        Cluster::over(first, &body).map(Option::unwrap)
    })
}

/// Slow on the first rank, so that the others get work, and fails once `calls` are used up.
struct Wearing {
    rank: usize,
    calls: u32,
}

impl Simulate<[f64; 2], [f64; 2]> for Wearing {
    fn try_simulate(&mut self, batch: &mut Batch<[f64; 2], [f64; 2]>) -> Result<()> {
        ensure!(self.calls > 0, "worn out");
        self.calls -= 1;
        thread::sleep(Duration::from_micros(if self.rank == 0 {
            2000
        } else {
            100
        }));
        noisy.simulate(batch);
        Ok(())
    }
}

#[test]
fn ranks_give_the_result_of_one_thread_even_after_one_of_them_failed() {
    let options = AbcOptions::with_budget(6000);
    let alone = quiet_run()
        .threads(1)
        .abc(&study(), &options, noisy)
        .unwrap();
    let folder = tempfile::tempdir().unwrap();
    let attempt = |failing: usize| {
        on_three_ranks(|cluster| {
            let rank = cluster.rank();
            let calls = if rank == failing { 3 } else { u32::MAX };
            let mut started = quiet_run()
                .on(cluster)
                .out(&folder)
                .start_abc(&study(), &options)?;
            started.abc(&study(), &options, || Wearing { rank, calls })
        })
    };
    assert_eq!(attempt(2).unwrap_err().to_string(), "on rank 2: worn out");
    assert_eq!(attempt(0).unwrap_err().to_string(), "worn out");
    let together = attempt(usize::MAX).unwrap();
    assert!(together.draws == alone.draws && together.sampler == alone.sampler);
}

#[test]
fn trouble_on_one_rank_before_the_run_ends_them_all() {
    let never = |_: &[f64; 2], _: &mut Stream| -> [f64; 2] { panic!("nothing may be simulated") };
    let file = tempfile::NamedTempFile::new().unwrap();
    let options = AbcOptions::default();
    let refused = on_three_ranks(|cluster| {
        quiet_run()
            .on(cluster)
            .out(&file)
            .abc(&study(), &options, never)
    });
    assert!(refused.unwrap_err().is::<Refused>());

    let interrupted = on_three_ranks(|cluster| match cluster.rank() {
        1 => bail!(Interrupted),
        _ => quiet_run().on(cluster).abc(&study(), &options, noisy),
    });
    assert!(interrupted.unwrap_err().is::<Interrupted>());
}
