//! The diagnostics of the chains.

use agnesi::diagnostics::{Diagnoser, Diagnostics};
use agnesi::math;
use agnesi::prior::{Domain, Scale};
use anyhow::Result;

use crate::driver::{available_threads, parallel_map};
use crate::output::{Draws, Mixing, quantile};

/// Half of a parameter's draws are larger than this only if nothing holds it back.
pub const ESCAPED: f64 = 1e100;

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
    pub draws: usize,
    /// The name of a parameter that ran off towards infinity.
    pub escaped: Option<String>,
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

    /// The smallest effective sample size, and whose it is.
    pub fn least_effective(&self) -> (f64, &str) {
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

    /// The largest R-hat, and whose it is.
    pub fn least_agreed(&self) -> (f64, &str) {
        let rhats = self
            .checks
            .iter()
            .map(|check| (check.diagnostics.rhat, check.name.as_str()));
        rhats
            .filter(|(rhat, _)| !rhat.is_nan())
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or((f64::NAN, ""))
    }
}
