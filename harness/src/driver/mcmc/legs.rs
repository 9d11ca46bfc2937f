//! Independent chains, run in short legs by whichever worker is free.
//!
//! Between legs a chain is only bytes. The same bytes go to another thread, to another rank and into
//! the checkpoint, so none of the three can change a result.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use agnesi::checkpoint::{self, Checkpoint, Restore, Save, Writer};
use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::driver::folder::to_bytes;
use crate::driver::{Dismissed, Started, interrupt};

/// Long enough to hide the cost of saving a chain, and short enough for a progress bar.
const LEG: Duration = Duration::from_millis(250);

/// One chain, as far as it has come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Trace {
    /// The draws so far, row by row.
    pub draws: Vec<f64>,
    state: Vec<u8>,
}

impl Trace {
    /// Whether the chain has run a leg.
    pub fn has_started(&self) -> bool {
        !self.state.is_empty()
    }

    /// Loads the chain's state into a sampler that was just set up, unless it has yet to start.
    pub fn restore(&self, sampler: &mut impl Restore) -> Result<()> {
        if self.has_started() {
            Checkpoint::open(&self.state)?.restore(sampler)?;
        }
        Ok(())
    }
}

/// A stretch of one chain, for a worker to run.
pub(super) struct Leg {
    /// Which chain this is, counted from 0.
    pub index: usize,
    /// How many more draws the chain needs.
    pub wanted: usize,
    /// The state to start from, and the draws of this leg alone.
    pub trace: Trace,
    deadline: Instant,
}

impl Leg {
    /// Whether to save the sampler and return. This reads the clock, which takes some 20 ns.
    pub fn is_over(&self) -> bool {
        interrupt::requested() || Instant::now() >= self.deadline
    }

    /// Keeps the sampler's state for the next leg.
    pub fn save(&mut self, sampler: &impl Save) -> Result<()> {
        self.trace.state = to_bytes(sampler)?;
        Ok(())
    }
}

struct Chains<'a>(&'a [Trace]);

impl Save for Chains<'_> {
    fn save(&self, writer: &mut Writer<'_>) -> Result<(), checkpoint::Error> {
        writer.value(self.0)
    }
}

impl Started {
    /// Runs `count` chains until each has `draws` rows of `width` numbers.
    ///
    /// `advance` restores a sampler from the leg's trace, steps it until the leg is over or has the
    /// draws it wants, and saves it. Each worker has a `Worker` of its own to do that with.
    /// A chain from a checkpoint may have more draws than were asked for.
    pub(super) fn in_legs<Worker: Default + Send>(
        &mut self,
        count: usize,
        draws: usize,
        width: usize,
        advance: impl Fn(&mut Worker, &mut Leg) -> Result<()> + Sync,
    ) -> Result<Vec<Trace>> {
        let saved = self.resume(|checkpoint| read(checkpoint, count))?;
        self.saved = None;
        let mut chains = saved.unwrap_or_else(|| vec![Trace::default(); count]);
        let rows = |chain: &Trace| (chain.draws.len() / width).min(draws);
        let done = |chains: &[Trace]| chains.iter().map(rows).sum::<usize>() as u64;
        let mut waiting: VecDeque<_> = (0..count).filter(|&k| rows(&chains[k]) < draws).collect();
        let mut progress = self
            .run
            .progress("draws", done(&chains), (count * draws) as u64);
        let mut unsaved = false;

        let clerk = |leg: Option<(usize, Trace)>| {
            if let Some((index, mut leg)) = leg {
                chains[index].draws.append(&mut leg.draws);
                chains[index].state = leg.state;
                waiting.extend((rows(&chains[index]) < draws).then_some(index));
                progress.update(done(&chains), || {
                    let warming = chains.iter().filter(|chain| chain.draws.is_empty()).count();
                    if warming == 0 {
                        String::new()
                    } else {
                        format!("; {warming} of {count} chains in warm-up")
                    }
                });
                unsaved = true;
                if let Some(folder) = self.folder.as_mut().filter(|f| f.save_is_due(0.0, count)) {
                    folder.save(&Chains(&chains))?;
                    unsaved = false;
                }
            }
            interrupt::check()?;
            let job = |k: usize| (k, draws - rows(&chains[k]), chains[k].state.clone());
            Ok(waiting.pop_front().map(job))
        };
        let work = |worker: &mut Worker, (index, wanted, state)| {
            let trace = Trace {
                draws: Vec::new(),
                state,
            };
            let mut leg = Leg {
                index,
                wanted,
                trace,
                deadline: Instant::now() + LEG,
            };
            advance(worker, &mut leg)?;
            Ok((index, leg.trace))
        };
        let mut workers: Vec<_> = (0..self.run.threads.clamp(1, count))
            .map(|_| Worker::default())
            .collect();
        let ending = self.run.cluster.work(&mut workers, clerk, work);
        if let Some(folder) = self.folder.as_mut().filter(|_| unsaved) {
            folder.save(&Chains(&chains))?;
        }
        ending?;
        ensure!(self.run.rank() == 0, Dismissed);
        Ok(chains)
    }
}

fn read(saved: Checkpoint<'_>, count: usize) -> Result<Vec<Trace>, checkpoint::Error> {
    let chains: Vec<Trace> = saved.reader().value()?;
    if chains.len() == count {
        Ok(chains)
    } else {
        Err(checkpoint::Error::Different("number of chains"))
    }
}
