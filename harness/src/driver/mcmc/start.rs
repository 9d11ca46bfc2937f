//! Where chains start.

use agnesi::mcmc::{BATCH, Batch, Settings};
use agnesi::prior::{Domain, Scale};
use agnesi::{Key, math};
use anyhow::{Context, Result, anyhow, ensure};

use super::{Crew, Density, Mcmc};
use crate::driver::{OrRefuse, SharedPrior};

/// How many dispersed starts a chain tries before it gives up.
const ATTEMPTS: u64 = 100;

impl<Q: SharedPrior> Mcmc<'_, Q> {
    pub(super) fn check_start(&self) -> Result<()> {
        let dim = self.names.len();
        ensure!(
            self.start.len() == dim,
            "the start has {} values, but there are {dim} parameters",
            self.start.len()
        );
        for (index, (name, start)) in self.names.iter().zip(&self.start).enumerate() {
            let (Some(start), domain) = (*start, self.prior.domain(index)) else {
                continue;
            };
            let Domain { low, high, scale } = domain;
            ensure!(
                allows(domain, start),
                "{name} cannot start at {start:?}: it must be {}",
                match scale {
                    _ if domain.is_fixed() => format!("{low}"),
                    Scale::Integer => format!("a whole number from {low} to {high}"),
                    _ if start.abs() >= LARGEST => format!("under {LARGEST:e} in size"),
                    _ => format!("strictly between {low} and {high}"),
                }
            );
        }
        Ok(())
    }

    /// The first of a chain's starts at which the density is positive.
    pub(super) fn find_start<D: Density<Q::Point>>(
        &self,
        settings: Settings<f64>,
        crew: &mut Crew<'_, D>,
    ) -> Result<Q::Point> {
        let is_given = self.start.iter().all(Option::is_some);
        let mut failure = anyhow!("no start is within the parameters' domains");
        for mut start in self
            .starts(settings)
            .take(if is_given { 1 } else { usize::MAX })
        {
            let rows: Vec<_> = start.as_ref().iter().map(|&value| [value; BATCH]).collect();
            let mut answers = [f64::NAN; BATCH];
            crew.evaluate(&mut Batch::new(&rows, 1, &mut answers, &mut start))?;
            if answers[0].is_finite() {
                return Ok(start);
            }
            let named: Vec<_> = self
                .names
                .iter()
                .zip(&rows)
                .map(|(name, row)| format!("{name} = {:?}", row[0]))
                .collect();
            failure = anyhow!("the log density is {} at {}", answers[0], named.join(", "));
        }
        if is_given {
            Err(failure
                .context("a chain cannot start where the density is not positive and finite"))
            .or_refuse()
        } else {
            Err(failure.context(format!(
                "none of {ATTEMPTS} random starts had a positive, finite density; give a start that has. At the last"
            )))
        }
    }

    /// A start for a chain whose state is about to be restored.
    pub(super) fn any_start(&self, settings: Settings<f64>) -> Result<Q::Point> {
        self.starts(settings)
            .next()
            .context("no start is within the parameters' domains")
    }

    /// Draws from the prior, taking turns with a box in case the prior is too vague to start from.
    fn starts(&self, settings: Settings<f64>) -> impl Iterator<Item = Q::Point> {
        let key = Key::new(settings.seed).child(u64::MAX);
        // Pairs of chains start at opposite corners, so that they are likelier to find different modes.
        let (pair, side) = (
            settings.chain / 2,
            if settings.chain.is_multiple_of(2) {
                1.0
            } else {
                -1.0
            },
        );
        (0..ATTEMPTS).filter_map(move |attempt| {
            let mut start = self
                .prior
                .sample(&mut key.child(settings.chain.into()).stream(2 * attempt));
            let mut corner = key.child(pair.into()).stream(2 * attempt + 1);
            for (index, (value, given)) in start.as_mut().iter_mut().zip(&self.start).enumerate() {
                let domain = self.prior.domain(index);
                let offset = corner.uniform(-1.0, 1.0);
                let boxed = within(domain, side * (offset + 1f64.copysign(offset)));
                let drawn = if attempt % 2 == 0 && allows(domain, *value) {
                    *value
                } else {
                    boxed
                };
                *value = Some(given.unwrap_or(drawn)).filter(|&value| allows(domain, value))?;
            }
            Some(start)
        })
    }
}

/// The squared length of a start must not overflow.
const LARGEST: f64 = 1e151;

fn allows(domain: Domain<f64>, value: f64) -> bool {
    if domain.is_fixed() || domain.scale == Scale::Integer {
        domain.contains(value) && (domain.is_fixed() || value.fract() == 0.0)
    } else {
        domain.low < value && value < domain.high && value.abs() < LARGEST
    }
}

/// Takes a number near zero to one well inside a domain.
fn within(Domain { low, high, scale }: Domain<f64>, free: f64) -> f64 {
    let value = match (low.is_finite(), high.is_finite()) {
        (false, false) => free,
        (true, false) => low + math::exp(free),
        (false, true) => high - math::exp(free),
        (true, true) => low + (high - low) * (0.5 + 0.2 * free),
    };
    if scale == Scale::Integer {
        math::round(value)
    } else {
        value
    }
}
