//! A prior times a program's likelihood, as a target for MCMC.

use agnesi::{Key, mcmc::Batch, prior::Prior};
use anyhow::Result;

use super::{Caller, Program, Request};
use crate::{Heap, driver::Density};

/// One worker's log posterior density.
pub struct Posterior<'a, Q> {
    caller: Caller<'a>,
    prior: &'a Q,
    key: Key,
}

impl<'a, Q> Posterior<'a, Q> {
    /// Adds the program's log likelihood to the prior's log density, in a run with this seed.
    pub fn new(program: &'a Program, prior: &'a Q, seed: u64) -> Self {
        Self {
            caller: program.caller().recording_nan(),
            prior,
            key: Key::new(seed),
        }
    }

    /// The seed follows from the point, so it is the same on any worker and after a resume. Chains
    /// keep no common count of their calls, so it is also the call's number.
    fn request(&self, point: &[f64]) -> Request {
        let key = point.iter().fold(self.key, |key, x| key.child(x.to_bits()));
        let seed = key.stream(0).word() >> 33;
        Request::new(seed, seed, point)
    }
}

impl<Q: Prior<Point = Heap> + Sync> Density<Heap> for Posterior<'_, Q> {
    /// Answers a batch, and asks the program only about the points that the prior allows.
    fn answer(&mut self, batch: &mut Batch<'_, Heap>) -> Result<()> {
        let (mut requests, mut asked) = (Vec::new(), Vec::new());
        for index in 0..batch.len() {
            let point = batch.point(index);
            let ln_prior = self.prior.ln_density(point);
            if ln_prior.is_finite() {
                requests.push(self.request(point));
                asked.push((index, ln_prior));
            } else {
                batch.set(index, ln_prior);
            }
        }
        let mut ln_likelihoods = vec![0.0; requests.len()];
        self.caller.call(&requests, &mut ln_likelihoods)?;
        for ((index, ln_prior), ln_likelihood) in asked.into_iter().zip(ln_likelihoods) {
            batch.set(index, ln_prior + ln_likelihood);
        }
        Ok(())
    }
}
