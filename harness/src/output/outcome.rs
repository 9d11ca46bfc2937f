//! Everything that is known about a finished run.

use serde::Serialize;

use super::{Draws, Parameter, Particles, Verdict};

/// A finished run: all that the terminal, the files and the report show.
///
/// Nothing in it depends on timing or on the number of workers.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The model's name, or the path of its file.
    pub model: String,
    /// The method, as `--method` names it.
    pub method: String,
    /// The seed.
    pub seed: u64,
    /// The shell command that repeats the run, if the command line made it.
    pub command: Option<String>,
    /// The name and value of each setting in force, defaults included.
    pub settings: Vec<(String, String)>,
    /// Equally weighted draws from the posterior.
    pub draws: Draws,
    /// One description for each column of the draws.
    pub parameters: Vec<Parameter>,
    /// Draws from the prior, if it can be sampled.
    pub prior_draws: Option<Draws>,
    /// Whether the result can be trusted.
    pub verdict: Verdict,
    /// What only one of the samplers has.
    pub sampler: Sampler,
}

/// The part of an [`Outcome`] that depends on the sampler.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[expect(clippy::large_enum_variant, reason = "there is one for each run")]
pub enum Sampler {
    /// Of an ABC run.
    Abc(AbcRecord),
    /// Of an MCMC run.
    Mcmc(McmcRecord),
}

/// How an ABC run went.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct AbcRecord {
    /// Why the run ended, in a word such as `budget`.
    pub stop: String,
    /// Calls of the simulator.
    pub simulations: u64,
    /// Calls that gave no finite result.
    pub failed: u64,
    /// The number of finished generations.
    pub generations: usize,
    /// The last population's tolerance.
    pub tolerance: f64,
    /// The last population's effective sample size.
    pub ess: f64,
    /// The source of the draws: `particles` or `refined`.
    pub estimator: String,
    /// Each finished generation.
    pub history: Vec<GenerationRecord>,
    /// The last population.
    #[serde(skip)]
    pub particles: Particles,
    /// The observed summaries.
    #[serde(skip)]
    pub observed: Vec<f64>,
    /// Named summaries that were simulated near the posterior, if any were kept.
    #[serde(skip)]
    pub simulated: Option<Draws>,
}

/// One generation of an ABC run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct GenerationRecord {
    /// The tolerance, which is infinite for draws from the prior.
    pub tolerance: f64,
    /// Simulations from the start of the run to the end of this generation.
    pub simulations: u64,
    /// The share of this generation's simulations that were accepted.
    pub acceptance: f64,
    /// The size of the population.
    pub particles: usize,
    /// Its effective sample size.
    pub ess: f64,
    /// The Pareto shape of its largest weights, where that is defined.
    pub pareto_k: Option<f64>,
}

/// How an MCMC run went.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct McmcRecord {
    /// Calls of the density after warm-up, in all chains.
    pub evaluations: u64,
    /// Calls of the density during warm-up, in all chains.
    pub warmup_evaluations: u64,
    /// The smallest effective sample size of any quantity checked.
    pub min_ess: f64,
    /// The largest R-hat of any quantity checked.
    pub max_rhat: f64,
    /// The diagnostics of each parameter, in the order of the draws' columns.
    pub mixing: Vec<Mixing>,
}

/// How well the chains explored one parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Mixing {
    /// Rank-normalised split R-hat.
    pub rhat: f64,
    /// The effective sample size in the bulk.
    pub ess_bulk: f64,
    /// The effective sample size in the tails.
    pub ess_tail: f64,
    /// The Monte Carlo standard error of the mean.
    pub mcse_mean: f64,
}
