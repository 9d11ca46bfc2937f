//! What an MCMC run is to sample, and what identifies it.

use agnesi::Error;
use agnesi::diagnostics::Diagnoser;
use agnesi::mcmc::{self, Method, Settings};
use anyhow::Result;

use crate::driver::memory::check_memory;
use crate::driver::prior::{check_parameters, plotted_draws};
use crate::driver::run::lower_case;
use crate::driver::{OrRefuse, Run, SharedPrior, Started};
use crate::output::Draws;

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
            .identify_parameters(&self.names, self.prior)
            .identify("method", method.name())
            .identify("tries", tries)
            .identify("balance", lower_case(balance))
            .identify("temperatures", temperatures)
            .identify("chains", self.chains)
            .fingerprint(
                "start and tuning",
                format!("{:?}", (&self.start, step, radius, tuning)),
            );
        if matches!(method, Method::Mtm | Method::Rwm) {
            run = run.identify("steps", lower_case(steps));
        }
        run.show("draws", self.draws).start("mcmc")
    }

    /// Draws for the report to set the posterior against, unless the prior is improper.
    pub fn prior_draws(&self, seed: u64) -> Option<Draws> {
        plotted_draws(&self.names, self.prior, seed)
    }

    fn check(&self) -> Result<()> {
        let dim = self.names.len();
        check_parameters(&self.names, self.prior)?;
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

    pub(super) fn memory_len(&self) -> usize {
        mcmc::memory_len(self.names.len(), self.settings.temperatures as usize)
    }
}
