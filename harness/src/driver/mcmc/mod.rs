//! An MCMC run: chains from dispersed starts, their diagnostics, and the verdict.

mod crew;
mod start;
mod verdict;

use agnesi::Error;
use agnesi::diagnostics::Diagnoser;
use agnesi::mcmc::{self, Balance, Chain, Method, Report, Settings, Steps, Task};
use anyhow::Result;

use crew::Crew;
pub use crew::Density;
use verdict::Checks;

use super::abc::{PLOTTED_DRAWS, SharedPrior, prior_draws};
use super::{Leg, OrRefuse, Run, Started, check_memory};
use crate::output::{Draws, McmcRecord, Outcome, Sampler, check_names};

/// What to sample, apart from the density.
///
/// ```
/// use agnesi::mcmc::Posterior;
/// use agnesi::prior::Uniform;
/// use agnesi_harness::driver::{Mcmc, Run};
///
/// let prior = Uniform::new([0.0], [1.0])?;
/// let tosses = |&[p]: &[f64; 1]| 7.0 * p.ln() + 3.0 * (1.0 - p).ln();
/// let plan = Mcmc::new(["p"], &prior);
/// let outcome = Run::new("coin").quiet().mcmc(&plan, || Posterior::new(&prior, tosses))?;
/// assert!(outcome.verdict.passed() && (outcome.parameters[0].mean - 2.0 / 3.0).abs() < 0.01);
/// # Ok::<(), anyhow::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mcmc<'a, Q> {
    /// The parameters' names.
    pub names: Vec<String>,
    /// Gives the parameters' domains, and the starts that are not set. Its density is not used.
    pub prior: &'a Q,
    /// The settings of every chain. The run sets the seed and the chain's number.
    pub settings: Settings<f64>,
    /// The number of chains.
    pub chains: usize,
    /// The number of draws in each chain.
    pub draws: usize,
    /// Where each parameter starts, or none for a different place in each chain.
    pub start: Vec<Option<f64>>,
}

impl<'a, Q: SharedPrior> Mcmc<'a, Q> {
    /// Four chains of 10,000 draws, by the default method.
    pub fn new(names: impl IntoIterator<Item: Into<String>>, prior: &'a Q) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        let start = vec![None; names.len()];
        Self {
            names,
            prior,
            settings: Settings::new(),
            chains: 4,
            draws: 10_000,
            start,
        }
    }

    /// Checks the plan, adds it to the run's identity, and claims the run's folder.
    pub fn begin(&self, run: Run) -> Result<Started> {
        self.check().or_refuse()?;
        let Settings {
            method,
            tries,
            balance,
            temperatures,
            steps,
            step,
            radius,
            tuning,
            ..
        } = self.settings;
        let mut run = run
            .identify("parameters", self.names.len())
            .identify("method", method.name())
            .identify("tries", tries)
            .identify(
                "balance",
                if balance == Balance::Local {
                    "local"
                } else {
                    "global"
                },
            )
            .identify("temperatures", temperatures)
            .identify("chains", self.chains)
            .fingerprint(
                "start and tuning",
                format!("{:?}", (&self.start, step, radius, tuning)),
            );
        if matches!(method, Method::Mtm | Method::Rwm) {
            run = run.identify(
                "steps",
                if steps == Steps::Normal {
                    "normal"
                } else {
                    "cauchy"
                },
            );
        }
        run.show("draws", self.draws).start("mcmc")
    }

    /// Draws for the report to set the posterior against, unless the prior is improper.
    pub fn prior_draws(&self, seed: u64) -> Option<Draws> {
        let values = prior_draws(self.prior, seed, PLOTTED_DRAWS);
        values
            .iter()
            .all(|value| value.is_finite())
            .then(|| Draws::new(self.names.clone(), 1, values))
    }

    fn check(&self) -> Result<()> {
        let dim = self.names.len();
        check_names(&self.names)?;
        self.settings.check(dim)?;
        Error::require_count("chains", self.chains as u64, 1, u32::MAX.into())?;
        Error::require_count(
            "draws",
            self.draws as u64,
            Diagnoser::MIN_DRAWS as u64,
            u64::MAX,
        )?;
        // The draws are held twice, beside a diagnoser.
        let numbers = self.draws as f64 * (2 * dim + 12) as f64 + self.memory_len() as f64;
        check_memory(self.chains as f64 * numbers, "these chains and draws")?;
        self.check_start()
    }

    fn memory_len(&self) -> usize {
        mcmc::memory_len(self.names.len(), self.settings.temperatures as usize)
    }

    /// Steps one chain until its leg is over. Each row is a draw and then its log density.
    fn advance<D: Density<Q::Point>>(
        &self,
        seed: u64,
        crew: &mut Crew<'_, D>,
        leg: &mut Leg,
    ) -> Result<()> {
        let settings = self.settings.seed(seed).chain(leg.index as u32);
        let mut memory = vec![0.0; self.memory_len()];
        let start = if leg.chain.has_started() {
            self.any_start(settings)?
        } else {
            self.find_start(settings, crew)?
        };
        let mut chain = Chain::within(self.prior, start, settings, &mut memory)?;
        leg.chain.restore(&mut chain)?;
        let mut wanted = leg.wanted;
        while wanted > 0 {
            match chain.ask() {
                Task::Draw(draw) => {
                    leg.chain.draws.extend_from_slice(draw.point.as_ref());
                    leg.chain.draws.push(draw.ln_density);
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

    fn report(&self, settings: Settings<f64>, saved: &super::Chain) -> Result<Report<f64>> {
        let mut memory = vec![0.0; self.memory_len()];
        let mut chain =
            Chain::within(self.prior, self.any_start(settings)?, settings, &mut memory)?;
        saved.restore(&mut chain)?;
        Ok(chain.report())
    }
}

impl Run {
    /// Samples, and writes the files if the run has a folder. Each worker makes its own density.
    pub fn mcmc<Q, D>(self, plan: &Mcmc<'_, Q>, density: impl Fn() -> D + Sync) -> Result<Outcome>
    where
        Q: SharedPrior,
        D: Density<Q::Point>,
    {
        let mut started = plan.begin(self)?;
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
        let chains = self.chains(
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
            min_ess: checks.min_ess(),
            max_rhat: checks.max_rhat(),
            mixing: checks.mixing(),
        };
        let verdict = checks.verdict(&plan.settings, &reports);
        Ok(self.run.outcome(
            plan.settings.method.name(),
            draws,
            verdict,
            Sampler::Mcmc(record),
        ))
    }
}
