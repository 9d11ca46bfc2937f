//! An ABC run that hands out the proposals of each batch one at a time.

use agnesi::abc::{Abc, Batch, Task};
use agnesi::{LANES, Real};

use super::settings::agnesi_abc_settings;
use crate::List;
use crate::pointer::{Output, Resident};
use crate::prior::Priors;
use crate::status::*;
use crate::stream::agnesi_stream;

pub struct Run<T: Real> {
    pub abc: Abc<'static, Priors<T>, List<T>>,
    pub refinement_len: usize,
    batch: Batch<List<T>, List<T>>,
    /// The first lane of the batch that has no summaries yet.
    next: usize,
    awaits_summaries: bool,
}

impl<T: Real> Resident for Run<T> {
    type Real = T;
    const KIND: usize = 0xabc0_0000 + T::BITS as usize;
}

impl<T: Real> Run<T> {
    pub fn new(
        settings: &agnesi_abc_settings,
        prior: Priors<T>,
        observed: List<T>,
        memory: &'static mut [T],
    ) -> Outcome<Self> {
        let (len, _) = settings.lengths::<T>()?;
        let (memory, table) = memory.split_at_mut_checked(len).ok_or(AgnesiShortMemory)?;
        let mut abc = Abc::new(prior, observed, settings.checked()?, memory)?;
        if !table.is_empty() {
            abc = abc.with_table(table)?;
        }
        let batch = abc.round().batch();
        Ok(Self {
            abc,
            refinement_len: settings.refinement_len(),
            batch,
            next: 0,
            awaits_summaries: false,
        })
    }

    pub fn parameters(&self) -> usize {
        self.abc.prior().marginals().len()
    }

    pub fn ask(&mut self, theta: Output<T>, stream: Output<agnesi_stream>) -> Outcome {
        if self.awaits_summaries {
            return Err(AgnesiOutOfOrder);
        }
        let batch = &mut self.batch;
        if self.next == 0 {
            match self.abc.next_task()? {
                Task::Simulate { round, ledger } => {
                    let first = ledger.pending().start;
                    let end = ledger.pending().end.min(first + LANES as u64);
                    round.ask(&mut (first..end), batch);
                    if batch.is_empty() {
                        ledger.tell(batch.tally(), batch.rows())?;
                        return Ok(AgnesiBusy);
                    }
                }
                Task::Weigh { round, particles } => {
                    if let Some(first) = particles.chunks(LANES).next() {
                        round.weigh(first, batch);
                    }
                    return Ok(AgnesiBusy);
                }
                Task::Finished(_) => return Ok(AgnesiBusy),
                Task::Stopped(_) => return Ok(AgnesiDone),
            }
        }
        theta.write(batch.theta(self.next));
        stream.write(&[batch.stream(self.next).into()]);
        self.awaits_summaries = true;
        Ok(AgnesiEvaluate)
    }

    pub fn refine(&self, draws: Output<T>, scratch: Output<T>) -> Outcome {
        self.abc.stop().ok_or(AgnesiOutOfOrder)?;
        let refined = self
            .abc
            .refine(scratch.fill(T::ZERO))
            .map_err(|_| AgnesiNoFit)?;
        for (slot, value) in draws.fill(T::NAN).iter_mut().zip(refined.draws().flatten()) {
            *slot = value;
        }
        Ok(refined.objection().map_or(AgnesiOk, |_| AgnesiDoubtful))
    }

    pub fn tell(&mut self, summaries: &[T]) -> Outcome {
        if !self.awaits_summaries {
            return Err(AgnesiOutOfOrder);
        }
        self.batch.set_summaries(self.next, summaries);
        (self.next, self.awaits_summaries) = (self.next + 1, false);
        if self.next == self.batch.len() {
            self.next = 0;
            let Task::Simulate { round, ledger } = self.abc.next_task()? else {
                return Err(AgnesiOutOfOrder);
            };
            round.judge(&mut self.batch);
            ledger.tell(self.batch.tally(), self.batch.rows())?;
        }
        Ok(AgnesiOk)
    }
}
