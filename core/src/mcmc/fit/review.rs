//! What the weights of one batch say about the map.

use super::gradient::{All, total};
use crate::mcmc::table::{BATCH, Table, cell};
use crate::numbers::memory::head_mut;
use crate::{Lanes, Real, math, simd, sort};

pub struct Review<T> {
    /// How hard each candidate pulls the map towards itself, or pushes it away.
    pub push: All<T>,
    /// A column drawn in proportion to its weight.
    pub chosen: usize,
    /// The log of the target's mass, less the map's Rényi divergence of order ½ from the target.
    /// Higher is better, and any two maps can be compared by it.
    pub merit: T,
    /// The variance of the log weights, if that is small; it levels off near 11.
    pub misfit: T,
    /// The power that the density was raised to.
    pub power: T,
}

impl<T: Real> Review<T> {
    /// None if no candidate has any weight.
    ///
    /// With `anneal`, a density that varies far more over the batch than the map's own is flattened
    /// to match. On a slope the map then grows until it spans the distance to the mass.
    pub fn new(table: &Table<'_, T>, dim: T, anneal: bool) -> Option<Self> {
        let mut power = T::ONE;
        if anneal {
            let own = spread(Lanes(*table.ln_jacobian)).at_least(math::sqrt(dim * T::of(0.5)));
            power = (T::of(2.0) * own / spread(Lanes(*table.ln_density))).at_most(T::ONE);
        }
        let ln_weights = (Lanes(*table.ln_density) * power + Lanes(*table.ln_jacobian))
            .map(|x| if x.is_finite() { x } else { -T::INFINITY });
        let top = ln_weights
            .0
            .iter()
            .fold(-T::INFINITY, |top, &x| top.at_least(x));
        if !top.is_finite() {
            return None;
        }
        let noisy = ln_weights - (-Lanes(*table.ln_chance)).ln();
        let larger = |best, column| {
            if cell(&noisy.0, column) > cell(&noisy.0, best) {
                column
            } else {
                best
            }
        };
        let chosen = (1..BATCH).fold(0, larger);
        // Near the fit, the push is the gradient of the Hellinger distance. Far from it, a lower
        // power of the weights keeps more than one candidate in play.
        let softness = T::of(0.5) / spread(ln_weights).at_least(T::ONE);
        let strength = (math::sqrt(dim) / T::of(3.0))
            .at_least(T::of(2.0))
            .at_most(T::ONE / softness);
        let count = T::of(BATCH as f64);
        Some(simd::run(
            #[inline(always)]
            || {
                let soft = ((ln_weights - top) * softness).exp();
                let roots = ((ln_weights - top) * T::of(0.5)).exp();
                let mean_root = total(roots) / count;
                let mut fresh = roots;
                fresh.set(0, T::ZERO);
                let fresh = (total(fresh) / (count - T::ONE)).at_least(T::of(0.01));
                Self {
                    push: (soft * (count / total(soft)) - T::ONE) * strength,
                    chosen,
                    merit: top + T::of(2.0) * math::ln(fresh),
                    misfit: T::of(4.0)
                        * math::ln(total(roots * roots) / count / (mean_root * mean_root)),
                    power,
                }
            },
        ))
    }
}

/// A standard deviation of the finite values, from their quartiles.
fn spread<T: Real>(values: All<T>) -> T {
    let mut sorted = values
        .map(|x| if x.is_finite() { x } else { T::INFINITY })
        .0;
    sort::sort_by(&mut sorted, |a, b| a < b);
    let count = sorted.iter().filter(|x| x.is_finite()).count();
    match head_mut(&mut sorted, count - count / 4).get(count / 4..) {
        Some(&[low, .., high]) => (high - low) / T::of(1.2),
        _ => T::ZERO,
    }
}
