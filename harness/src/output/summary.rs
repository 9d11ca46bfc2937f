//! A run's summary: `summary.json` for programs, and a table with the verdict for people.

use std::fmt;

use serde::Serialize;

use super::text::{count, figure, table, to_spread, wrap};
use super::{Outcome, Parameter, Sampler};

#[derive(Serialize)]
struct Summary<'a> {
    version: &'a str,
    model: &'a str,
    method: &'a str,
    seed: u64,
    command: Option<&'a str>,
    settings: serde_json::Map<String, serde_json::Value>,
    draws: usize,
    warnings: &'a [String],
    notes: &'a [String],
    parameters: &'a [Parameter],
    #[serde(flatten)]
    sampler: &'a Sampler,
}

impl Outcome {
    /// The text of `summary.json`. JSON has no infinity or NaN, so those are `null`.
    pub fn summary_json(&self) -> String {
        let settings = self.settings.iter().cloned();
        let summary = Summary {
            version: env!("CARGO_PKG_VERSION"),
            model: &self.model,
            method: &self.method,
            seed: self.seed,
            command: self.command.as_deref(),
            settings: settings.map(|(name, value)| (name, value.into())).collect(),
            draws: self.draws.len(),
            warnings: &self.verdict.warnings,
            notes: &self.verdict.notes,
            parameters: &self.parameters,
            sampler: &self.sampler,
        };
        serde_json::to_string_pretty(&summary).expect("every key is a string") + "\n"
    }

    /// What the run cost and how many effective draws it has, in sentences.
    pub fn effort(&self) -> String {
        match &self.sampler {
            Sampler::Abc(abc) => format!(
                "{} simulations in {} generation{} reached tolerance {} (stop: {}). \
                 The {} particles have an effective sample size of {}. Estimator: {}.",
                count(abc.simulations),
                abc.generations,
                if abc.generations == 1 { "" } else { "s" },
                figure(abc.tolerance),
                abc.stop,
                count(abc.particles.weights.len() as u64),
                whole(abc.ess),
                abc.estimator,
            ),
            Sampler::Mcmc(mcmc) => format!(
                "{} x {} draws took {} evaluations, after {} in warm-up. \
                 The smallest effective sample size is {} and the largest R-hat is {:.3}.",
                self.draws.chains(),
                count(self.draws.chain_len() as u64),
                count(mcmc.evaluations),
                count(mcmc.warmup_evaluations),
                whole(mcmc.min_ess),
                mcmc.max_rhat,
            ),
        }
    }

    /// The headings and the rows of the table of parameters.
    pub fn parameter_cells(&self) -> (Vec<&'static str>, Vec<Vec<String>>) {
        let mut header = vec!["parameter", "mean", "sd", "5%", "50%", "95%"];
        let mut rows: Vec<_> = self.parameters.iter().map(parameter_row).collect();
        if let Sampler::Mcmc(mcmc) = &self.sampler {
            header.extend(["bulk ESS", "tail ESS", "R-hat"]);
            for (row, mixing) in rows.iter_mut().zip(&mcmc.mixing) {
                let rhat = format!("{:.3}", mixing.rhat);
                row.extend([whole(mixing.ess_bulk), whole(mixing.ess_tail), rhat]);
            }
        }
        (header, rows)
    }
}

fn whole(value: f64) -> String {
    if value.is_finite() {
        count(value.round() as u64)
    } else {
        value.to_string()
    }
}

fn parameter_row(parameter: &Parameter) -> Vec<String> {
    let &Parameter {
        ref name,
        mean,
        sd,
        q05,
        q50,
        q95,
    } = parameter;
    // A heavy tail inflates the sd, but not the distance between the quantiles.
    let spread = if q95 > q05 { sd.min(q95 - q05) } else { sd };
    let figures = [mean, sd, q05, q50, q95].map(|value| to_spread(value, spread));
    std::iter::once(name.clone()).chain(figures).collect()
}

/// The table of the parameters, then the verdict.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (header, rows) = self.parameter_cells();
        let (table, effort) = (table(&header, &rows), wrap("", &self.effort()));
        write!(f, "{table}\n{effort}\n\n{}", self.verdict)
    }
}
