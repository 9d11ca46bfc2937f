//! The generation loop, with its simulations and weights shared among workers.

use agnesi::abc::{Abc, Generation, Ledger, Round, Snapshot, Stop, Tally, Task, Unweighed};
use agnesi::checkpoint::Checkpoint;
use agnesi::{LANES, Point};
use anyhow::Result;

use super::journal::{AfterJournal, Journal, Saved};
use super::worker::{Judged, Simulate, Worker};
use crate::driver::folder::{Folder, to_bytes};
use crate::driver::workers::{Dealer, Desk, Early, Pace, Piece, employ};
use crate::driver::{Cluster, Progress, SharedPrior, Started, interrupt};
use crate::output::text::{count, figure};

/// The particles that a worker weighs at a time: two groups of lanes.
const WEIGHED_AT_ONCE: usize = 2 * LANES;

/// Takes a sampler through its generations.
pub(super) struct Generations<'a, P: SharedPrior, S: Point<Real = f64>, M, const L: usize> {
    cluster: &'a Cluster,
    folder: Option<&'a mut Folder>,
    journal: Journal,
    early: Early<Judged>,
    pace: Pace,
    progress: Progress,
    workers: Vec<Worker<P, S, M, L>>,
}

impl<'a, P: SharedPrior, S: Point<Real = f64>, M: Simulate<P::Point, S, L> + Send, const L: usize>
    Generations<'a, P, S, M, L>
{
    /// Puts `abc` in the state of the folder's checkpoint, if there is one.
    pub fn resume(
        started: &'a mut Started,
        journal: Journal,
        abc: &mut Abc<'_, P, S>,
        simulator: impl Fn() -> M,
    ) -> Result<Self> {
        let mut early = Early::new();
        started.resume(|checkpoint| checkpoint.restore(&mut AfterJournal(&mut early, abc)))?;
        started.saved = None;
        let Started { run, folder, .. } = started;
        let worker = |_| Worker::new(simulator());
        Ok(Self {
            cluster: &run.cluster,
            folder: folder.as_mut(),
            progress: run.progress("simulations", abc.totals().simulations, journal.budget),
            journal,
            early,
            pace: Pace::default(),
            workers: (0..run.threads.max(1)).map(worker).collect(),
        })
    }

    /// Runs to the end on the first rank. However it ends, finished work is saved.
    pub fn lead(mut self, abc: &mut Abc<'_, P, S>) -> Result<(Stop, Journal)> {
        let was_over = abc.stop().is_some();
        let ending = self.advance(abc);
        if let Some(folder) = self
            .folder
            .filter(|_| !was_over && has_results(abc.totals(), &self.early))
        {
            folder.save(&Saved(&self.journal, &self.early, &*abc))?;
        }
        let stop = ending?;
        self.cluster.share(&mut None::<Vec<u8>>)?;
        Ok((stop, self.journal))
    }

    /// Simulates for the first rank, in each round that it sends.
    pub fn assist(mut self, abc: &mut Abc<'_, P, S>) -> Result<()> {
        loop {
            let mut round = None::<Vec<u8>>;
            self.cluster.share(&mut round)?;
            let Some(round) = round else {
                return Ok(());
            };
            Checkpoint::open(&round)?.restore(abc.round_mut())?;
            let round = abc.round();
            self.cluster.work(
                &mut self.workers,
                |_| Ok(None),
                |worker, numbers| worker.simulate(round, numbers),
            )?;
        }
    }

    fn advance(&mut self, abc: &mut Abc<'_, P, S>) -> Result<Stop> {
        loop {
            match abc.next_task()? {
                Task::Simulate { round, ledger } => self.simulate(round, ledger)?,
                Task::Weigh { round, particles } => self.weigh(round, particles)?,
                Task::Finished(generation) => self.journal.history.push(generation),
                Task::Stopped(stop) => return Ok(stop),
            }
        }
    }

    fn simulate<'m>(
        &mut self,
        round: &Round<'m, P, S>,
        ledger: &mut Ledger<'m, f64>,
    ) -> Result<()> {
        let Self {
            cluster,
            folder,
            journal,
            early,
            pace,
            progress,
            workers,
        } = self;
        if cluster.size() > 1 {
            cluster.share(&mut Some(to_bytes(round)?))?;
        }
        let team = workers.len() * cluster.size();
        let mut dealer = Dealer::new(ledger.pending(), early, pace, team, L);
        let clerk = |piece: Option<Piece<Judged>>| {
            let at_stake = piece.as_ref().map(|piece| piece.seconds);
            if let Some(piece) = piece {
                dealer.collect(piece);
            }
            while let Some(Piece { result, .. }) = dealer.next_in_order() {
                let rows = result.rows.chunks_exact(round.row_len());
                ledger.tell(result.tally, rows.map(|row| row.iter().copied()))?;
            }
            let totals = ledger.totals();
            progress.update(totals.simulations, || status(&journal.history, totals));
            if let (Some(folder), Some(seconds)) = (folder.as_mut(), at_stake)
                && folder.save_is_due(seconds, team)
                && has_results(totals, dealer.early())
            {
                folder.save(&Saved(journal, dealer.early(), Snapshot { round, ledger }))?;
            }
            interrupt::check()?;
            Ok(dealer.deal())
        };
        cluster.work(workers, clerk, |worker, numbers| {
            worker.simulate(round, numbers)
        })
    }

    /// Weights stay on the first rank: they cost little beside simulations that need a cluster.
    fn weigh(&mut self, round: &Round<'_, P, S>, particles: Unweighed<'_, f64>) -> Result<()> {
        let mut groups = particles.chunks(WEIGHED_AT_ONCE.max(L));
        let desk = Desk::new(|_: Option<()>| Ok(interrupt::check().map(|()| groups.next())?));
        employ(&mut self.workers, &desk, &|worker, group| {
            worker.weigh(round, group)
        });
        desk.close()
    }
}

/// A run in which nothing has succeeded leaves no checkpoint, which would stand in the way of the
/// mended model.
fn has_results(totals: Tally, early: &Early<Judged>) -> bool {
    let mut tallies = early
        .values()
        .map(|piece| piece.result.tally)
        .chain([totals]);
    tallies.any(|tally| tally.simulations > tally.failed)
}

fn status(history: &[Generation<f64>], totals: Tally) -> String {
    let mut status = history.last().map_or(String::new(), |last| {
        format!(
            "; generation {}, tolerance {}, ESS {:.0}",
            history.len(),
            figure(last.tolerance),
            last.ess
        )
    });
    if totals.failed > 0 {
        status += &format!("; {} failed", count(totals.failed));
    }
    status
}
