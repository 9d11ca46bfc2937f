//! Whether the chains can be trusted, and what to do if not.

use agnesi::diagnostics::{Diagnoser, Diagnostics};
use agnesi::math;
use agnesi::mcmc::{MAX_NECK_MISFIT, Method, Rate, Report, Settings};
use agnesi::prior::{Domain, Scale};
use anyhow::Result;

use crate::driver::{available_threads, parallel_map};
use crate::output::text::{count, percent};
use crate::output::{Draws, Mixing, Verdict, quantile};

/// The limits that Vehtari and others (2021) advise.
const MAX_RHAT: f64 = 1.01;
const MIN_ESS: f64 = 400.0;
/// Half of a parameter's draws are larger than this only if nothing holds it back.
const ESCAPED: f64 = 1e100;

/// One quantity that was checked.
struct Check {
    name: String,
    diagnostics: Diagnostics,
    /// Whether it can be constant in a run that is right.
    may_be_constant: bool,
}

/// The diagnostics of each parameter, then of the log radius and of the log density.
pub struct Checks {
    checks: Vec<Check>,
    draws: usize,
    escaped: Option<String>,
}

impl Checks {
    pub fn new(
        draws: &Draws,
        ln_densities: &[f64],
        domains: &[Domain<f64>],
        threads: usize,
    ) -> Result<Self> {
        let dim = domains.len();
        let mut escaped = None;
        let mut squares = vec![0.0; draws.len()];
        for (index, name) in draws.names().iter().enumerate() {
            let column = draws.column(index);
            let mut sorted = column.clone();
            let [low, median, high] = [0.25, 0.5, 0.75].map(|share| quantile(&mut sorted, share));
            if low.abs().max(high.abs()) > ESCAPED && !domains[index].is_fixed() {
                escaped = Some(name.clone());
            }
            let per_spread = if high > low { 1.0 / (high - low) } else { 0.0 };
            for (square, value) in squares.iter_mut().zip(column) {
                let distance = (value - median) * per_spread;
                *square += distance * distance;
            }
        }
        let ln_radii: Vec<_> = squares
            .iter()
            .map(|square| 0.5 * math::ln(square.clamp(f64::MIN_POSITIVE, f64::MAX)))
            .collect();

        let indices: Vec<_> = (0..dim + 2).collect();
        // Each worker's diagnoser is large, so a few are enough.
        let parts: Vec<_> = indices
            .chunks(
                indices
                    .len()
                    .div_ceil(threads.min(available_threads()).clamp(1, 4)),
            )
            .collect();
        let checks = parallel_map(parts.len(), parts.len(), |part| {
            let mut memory = vec![0.0; Diagnoser::memory_len(draws.chains(), draws.chain_len())];
            let mut diagnoser = Diagnoser::new(draws.chains(), draws.chain_len(), &mut memory)?;
            let check = |&index: &usize| {
                let (name, diagnostics) = match draws.names().get(index) {
                    Some(name) => (name.as_str(), diagnoser.diagnose(&draws.column(index))?),
                    None if index == dim => ("the log radius", diagnoser.diagnose(&ln_radii)?),
                    None => ("the log density", diagnoser.diagnose(ln_densities)?),
                };
                let may_be_constant = domains
                    .get(index)
                    .is_none_or(|domain| domain.is_fixed() || domain.scale == Scale::Integer);
                Ok(Check {
                    name: name.to_owned(),
                    diagnostics,
                    may_be_constant,
                })
            };
            parts[part].iter().map(check).collect::<Result<Vec<_>>>()
        })?;
        Ok(Self {
            checks: checks.into_iter().flatten().collect(),
            draws: draws.len(),
            escaped,
        })
    }

    pub fn mixing(&self) -> Vec<Mixing> {
        let mixing = |check: &Check| {
            let Diagnostics {
                rhat,
                ess_bulk,
                ess_tail,
                mcse_mean,
            } = check.diagnostics;
            Mixing {
                rhat,
                ess_bulk,
                ess_tail,
                mcse_mean,
            }
        };
        self.checks[..self.checks.len() - 2]
            .iter()
            .map(mixing)
            .collect()
    }

    pub fn min_ess(&self) -> f64 {
        self.least_effective().0
    }

    pub fn max_rhat(&self) -> f64 {
        self.least_agreed().0
    }

    fn least_effective(&self) -> (f64, &str) {
        let sizes = self.checks.iter().map(|check| {
            let is_stuck = check.diagnostics.rhat.is_nan() && !check.may_be_constant;
            (
                if is_stuck {
                    1.0
                } else {
                    check.diagnostics.ess()
                },
                check.name.as_str(),
            )
        });
        sizes
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .expect("there are parameters")
    }

    fn least_agreed(&self) -> (f64, &str) {
        let rhats = self
            .checks
            .iter()
            .map(|check| (check.diagnostics.rhat, check.name.as_str()));
        rhats
            .filter(|(rhat, _)| !rhat.is_nan())
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or((f64::NAN, ""))
    }

    pub fn verdict(&self, settings: &Settings<f64>, reports: &[Report<f64>]) -> Verdict {
        let mut verdict = Verdict::default();
        if let Some(name) = &self.escaped {
            verdict.warnings.push(format!(
                "{name} ran off beyond {ESCAPED:e}, so the density probably has no finite integral. \
                 Give it a proper prior."
            ));
        }
        if reports
            .iter()
            .any(|report| report.neck_misfit > MAX_NECK_MISFIT)
        {
            verdict.warnings.push(
                "The spread of some parameters depends strongly on others, as in a funnel, in a way that warm-up \
                 could not straighten. The chains may miss the narrow part, however well they seem to mix. \
                 List the governing parameters first, or write the model in its non-centred form."
                    .to_owned(),
            );
        }
        let remedy = if settings.method != Method::Auto {
            "Try --method auto, or more --draws."
        } else if settings.temperatures == 1 {
            "Ask for more --draws. If each chain keeps to a mode of its own, add --temperatures 8."
        } else {
            "Ask for more --draws or more --temperatures."
        };
        let (rhat, name) = self.least_agreed();
        if rhat > MAX_RHAT {
            verdict.warnings.push(format!(
                "The chains have not converged: R-hat is {rhat:.3} for {name}, and should be at most {MAX_RHAT}. {remedy}"
            ));
        }
        let (ess, name) = self.least_effective();
        if ess < MIN_ESS {
            verdict.warnings.push(format!(
                "The {} draws are worth only {ess:.0} independent ones for {name}, and {MIN_ESS} are needed. {}",
                count(self.draws as u64),
                if rhat > MAX_RHAT { "" } else { "Ask for more --draws." },
            ).trim_end().to_owned());
        }
        verdict.notes.push(acceptance(reports));
        if reports.len() == 1 {
            verdict.notes.push(
                "One chain cannot show a mode that it has missed; four are safer.".to_owned(),
            );
        }
        verdict
    }
}

/// The share of each kind of move that was accepted, as a sentence.
fn acceptance(reports: &[Report<f64>]) -> String {
    let share = |kind: &str, rate: fn(&Report<f64>) -> Rate| {
        let offered: u64 = reports.iter().map(|report| rate(report).offered).sum();
        let accepted: u64 = reports.iter().map(|report| rate(report).accepted).sum();
        (offered > 0).then(|| format!("{} of {kind}", percent(accepted as f64 / offered as f64)))
    };
    let shares = [
        share("independent moves", |report| report.independent),
        share("local moves", |report| report.local),
        share("swaps", |report| report.swaps),
    ];
    format!(
        "Accepted: {}.",
        shares.into_iter().flatten().collect::<Vec<_>>().join(", ")
    )
}
