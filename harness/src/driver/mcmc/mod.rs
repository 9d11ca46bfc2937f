//! An MCMC run: chains from dispersed starts, their diagnostics, and the verdict.

mod checks;
mod crew;
mod legs;
mod plan;
mod start;
mod verdict;

use agnesi::mcmc::{self, Chain, Report, Settings, Task};
use anyhow::Result;

pub use crew::Density;
pub use plan::Mcmc;

use super::{Run, SharedPrior, Started};
use crate::output::{Draws, McmcRecord, Outcome, Sampler};
use checks::Checks;
use crew::Crew;
use legs::{Leg, Trace};

impl<Q: SharedPrior> Mcmc<'_, Q> {
    /// Steps one chain until its leg is over. Each row is a draw and then its log density.
    fn advance<D: Density<Q::Point>>(
        &self,
        seed: u64,
        crew: &mut Crew<'_, D>,
        leg: &mut Leg,
    ) -> Result<()> {
        let settings = self.settings.seed(seed).chain(leg.index as u32);
        let mut memory = vec![0.0; self.memory_len()];
        let start = if leg.trace.has_started() {
            self.any_start(settings)?
        } else {
            self.find_start(settings, crew)?
        };
        let mut chain = Chain::within(self.prior, start, settings, &mut memory)?;
        leg.trace.restore(&mut chain)?;
        let mut wanted = leg.wanted;
        while wanted > 0 {
            match chain.ask() {
                Task::Draw(draw) => {
                    leg.trace.draws.extend_from_slice(draw.point.as_ref());
                    leg.trace.draws.push(draw.ln_density);
                    wanted -= 1;
                }
                Task::Evaluate(mut batch) => {
                    crew.evaluate(&mut batch)?;
                    chain.tell()?;
                    if leg.is_over() {
                        break;
                    }
                }
            }
        }
        leg.save(&chain)
    }

    fn report(&self, settings: Settings<f64>, saved: &Trace) -> Result<Report<f64>> {
        let mut memory = vec![0.0; self.memory_len()];
        let mut chain =
            Chain::within(self.prior, self.any_start(settings)?, settings, &mut memory)?;
        saved.restore(&mut chain)?;
        Ok(chain.report())
    }
}

impl Run {
    /// Samples, and writes the files if the run has a folder. Each worker makes its own density.
    ///
    /// The plan identifies the run. The density's code and data cannot, so give them to
    /// [`Run::fingerprint`] if they may change.
    pub fn mcmc<Q, D>(&self, plan: &Mcmc<'_, Q>, density: impl Fn() -> D + Sync) -> Result<Outcome>
    where
        Q: SharedPrior,
        D: Density<Q::Point>,
    {
        let mut started = plan.begin(self.clone())?;
        let outcome = started.mcmc(plan, density)?;
        started.publish(&outcome)?;
        Ok(outcome)
    }
}

impl Started {
    /// The middle of [`Run::mcmc`], for a caller that adds to the outcome before it is published.
    pub fn mcmc<Q, D>(
        &mut self,
        plan: &Mcmc<'_, Q>,
        density: impl Fn() -> D + Sync,
    ) -> Result<Outcome>
    where
        Q: SharedPrior,
        D: Density<Q::Point>,
    {
        let (seed, dim) = (self.run.seed, plan.names.len());
        // Workers that have no chain of their own share the batches of those that do.
        let crew_size = (self.run.threads / plan.chains).clamp(1, mcmc::BATCH);
        let chains = self.in_legs(
            plan.chains,
            plan.draws,
            dim + 1,
            |densities: &mut Vec<D>, leg| {
                densities.resize_with(crew_size, &density);
                let point = plan.any_start(plan.settings)?;
                std::thread::scope(|scope| {
                    plan.advance(seed, &mut Crew::new(scope, densities, &point)?, leg)
                })
            },
        )?;

        let mut values = Vec::with_capacity(plan.chains * plan.draws * dim);
        let (mut ln_densities, mut reports) = (Vec::new(), Vec::new());
        for (index, chain) in chains.into_iter().enumerate() {
            reports.push(plan.report(plan.settings.seed(seed).chain(index as u32), &chain)?);
            for row in chain.draws.chunks_exact(dim + 1).take(plan.draws) {
                values.extend_from_slice(&row[..dim]);
                ln_densities.push(row[dim]);
            }
        }
        let draws = Draws::new(plan.names.clone(), plan.chains, values);
        let domains: Vec<_> = (0..dim).map(|index| plan.prior.domain(index)).collect();
        let checks = Checks::new(&draws, &ln_densities, &domains, self.run.threads)?;
        let record = McmcRecord {
            evaluations: reports.iter().map(|report| report.evaluations).sum(),
            warmup_evaluations: reports
                .iter()
                .map(|report| report.warm_up_evaluations)
                .sum(),
            min_ess: checks.least_effective().0,
            max_rhat: checks.least_agreed().0,
            mixing: checks.mixing(),
        };
        let verdict = verdict::of(&checks, &plan.settings, &reports);
        Ok(self.run.outcome(
            plan.settings.method.name(),
            draws,
            verdict,
            Sampler::Mcmc(record),
        ))
    }
}
