//! A chain that hands out the points of each batch one at a time.

use agnesi::Real;
use agnesi::mcmc::{Chain, Settings, Task};
use agnesi::prior::Prior;

use crate::List;
use crate::pointer::{Output, Resident};
use crate::prior::Priors;
use crate::status::*;

/// The state of a chain.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct agnesi_mcmc_report {
    /// The points evaluated in warm-up.
    pub warm_up_evaluations: u64,
    /// The points evaluated since.
    pub evaluations: u64,
    pub draws: u64,
    /// The draws that came from an accepted move.
    pub accepted: u64,
    /// Whether warm-up is over.
    pub warm: bool,
}

pub struct Run<T: Real> {
    chain: Chain<'static, List<T>>,
    prior: Priors<T>,
    /// The first point of the batch that has no density yet.
    next: usize,
    /// The log prior of that point, while the caller owes its likelihood.
    awaited: Option<T>,
    draws: u64,
    accepted: u64,
}

impl<T: Real> Resident for Run<T> {
    type Real = T;
    const KIND: usize = 0x3c3c_0000 + T::BITS as usize;
}

impl<T: Real> Run<T> {
    /// The settings are checked and the memory is long enough, so only the start can be wrong.
    pub fn new(
        settings: Settings<T>,
        prior: Priors<T>,
        start: List<T>,
        memory: &'static mut [T],
    ) -> Outcome<Self> {
        let chain = Chain::within(&prior, start, settings, memory).map_err(|_| AgnesiBadStart)?;
        Ok(Self {
            chain,
            prior,
            next: 0,
            awaited: None,
            draws: 0,
            accepted: 0,
        })
    }

    pub fn parameters(&self) -> usize {
        self.prior.marginals().len()
    }

    pub fn ask(&mut self, theta: Output<T>) -> Outcome {
        if self.awaited.is_some() {
            return Err(AgnesiOutOfOrder);
        }
        match self.chain.ask() {
            Task::Draw(draw) => {
                theta.write(draw.point);
                self.draws += 1;
                self.accepted += u64::from(draw.accepted);
                Ok(AgnesiDraw)
            }
            Task::Evaluate(mut batch) => {
                let point = batch.point(self.next);
                let ln_prior = self.prior.ln_density(point);
                if !ln_prior.is_finite() {
                    return self.answer(ln_prior).map(|_| AgnesiBusy);
                }
                theta.write(point);
                self.awaited = Some(ln_prior);
                Ok(AgnesiEvaluate)
            }
        }
    }

    pub fn tell(&mut self, ln_likelihood: T) -> Outcome {
        let ln_prior = self.awaited.take().ok_or(AgnesiOutOfOrder)?;
        self.answer(ln_prior + ln_likelihood)
    }

    pub fn report(&self) -> agnesi_mcmc_report {
        let report = self.chain.report();
        agnesi_mcmc_report {
            warm_up_evaluations: report.warm_up_evaluations,
            evaluations: report.evaluations,
            draws: self.draws,
            accepted: self.accepted,
            warm: self.chain.is_warm(),
        }
    }

    /// Gives the next point its density, and the batch to the chain once it is complete.
    fn answer(&mut self, ln_density: T) -> Outcome {
        let Task::Evaluate(mut batch) = self.chain.ask() else {
            return Err(AgnesiOutOfOrder);
        };
        batch.set(self.next, ln_density);
        self.next += 1;
        if self.next == batch.len() {
            self.next = 0;
            self.chain.tell().map_err(|_| AgnesiBadStart)?;
        }
        Ok(AgnesiOk)
    }
}
