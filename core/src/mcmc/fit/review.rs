//! What the weights of one batch say about the map.

use super::rows::{GROUPS, dot, total};
use crate::mcmc::table::{BATCH, Row, Table, cell, load, store};
use crate::numbers::memory::head_mut;
use crate::{LANES, Lanes, Real, math, simd, sort};

/// How far the first log weight may exceed the rest, which then still show in a sum.
const LONGEST_LEAD: f64 = 12.0;

pub struct Review<T> {
    /// How hard each candidate pulls the map towards itself, or pushes it away.
    pub push: Row<T>,
    /// A column drawn in proportion to its weight.
    pub chosen: usize,
    /// The log of the target's mass, less the map's Rényi divergence of order ½ from the target.
    /// Higher is better, and any two maps can be compared by it.
    pub merit: T,
    /// The variance of the log weights, if that is small; it levels off near 11.
    pub misfit: T,
    /// If so, the merit and the misfit are not the target's.
    pub is_flattened: bool,
}

impl<T: Real> Review<T> {
    /// None if no candidate has any weight.
    ///
    /// With `anneal`, a density that varies far more over the batch than the map's own is flattened
    /// to match, keeping only the order of its values. On a slope the map then grows until it spans
    /// the distance to the mass, and a cliff does not hide the slope beside it.
    pub fn new(table: &Table<'_, T>, dim: T, anneal: bool) -> Option<Self> {
        let (mut is_flattened, mut ln_weights) = (false, *table.ln_density);
        if anneal {
            let allowed = T::of(2.0)
                * Order::of(table.ln_jacobian)
                    .spread
                    .at_least(math::sqrt(dim * T::of(0.5)));
            is_flattened = Order::of(table.ln_density).spread > allowed;
            if is_flattened {
                rank(&mut ln_weights, table.ln_density, allowed);
            }
        }
        for group in 0..GROUPS {
            let sum = load::<T, LANES>(&ln_weights, group) + load(table.ln_jacobian, group);
            store(
                &mut ln_weights,
                group,
                sum.map(|x| if x.is_finite() { x } else { -T::INFINITY }),
            );
        }
        // The first column may be the chain's own point, whose weight has no limit.
        let [first, others @ ..] = &mut ln_weights;
        let rival = others.iter().fold(-T::INFINITY, |top, &x| top.at_least(x));
        if rival.is_finite() {
            *first = first.at_most(rival + T::of(LONGEST_LEAD));
        }
        let Order { top, spread } = Order::of(&ln_weights);
        top.is_finite().then_some(())?;
        // Near the fit, the push is the gradient of the Hellinger distance. Far from it, a lower
        // power of the weights keeps more than one candidate in play.
        let softness = T::of(0.5) / spread.at_least(T::ONE);
        let strength = (math::sqrt(dim) / T::of(3.0))
            .at_least(T::of(2.0))
            .at_most(T::ONE / softness);
        let [mut push, mut roots, mut lots] = [[T::ZERO; BATCH]; 3];
        for group in 0..GROUPS {
            simd::run(
                #[inline(always)]
                || {
                    let ln_weight = load::<T, LANES>(&ln_weights, group) - top;
                    let root = (ln_weight * T::of(0.5)).exp();
                    store(&mut push, group, (ln_weight * softness).exp());
                    store(&mut roots, group, root);
                    // Each weight over an exponential draw: the largest is a draw by weight.
                    store(
                        &mut lots,
                        group,
                        root * root / -load(table.ln_chance, group),
                    );
                },
            );
        }
        let count = T::of(BATCH as f64);
        let (per_mean, sum) = (count / total(&push), total(&roots));
        // The chain's own point would flatter the map. The floor is met only if no other has weight.
        let fresh = ((sum - roots[0]) / (count - T::ONE)).at_least(T::of(1e-4));
        Some(Self {
            push: ((Lanes(push) * per_mean - T::ONE) * strength).0,
            chosen: (1..BATCH).fold(0, |best, column| {
                if cell(&lots, column) > cell(&lots, best) {
                    column
                } else {
                    best
                }
            }),
            merit: top + T::of(2.0) * math::ln(fresh),
            misfit: T::of(4.0) * math::ln(dot(&roots, &roots) * count / (sum * sum)),
            is_flattened,
        })
    }
}

/// Spaces the finite values evenly, in their order, with about this standard deviation.
#[inline(never)]
fn rank<T: Real>(ranks: &mut Row<T>, values: &Row<T>, spread: T) {
    for (rank, value) in ranks
        .iter_mut()
        .zip(values)
        .filter(|(_, value)| value.is_finite())
    {
        let above = values.iter().filter(|&other| other > value).count();
        *rank = T::from_usize(above) * spread * T::of(-3.5 / BATCH as f64);
    }
}

/// Of the finite values in a row.
struct Order<T> {
    top: T,
    /// A standard deviation, from their quartiles.
    spread: T,
}

impl<T: Real> Order<T> {
    #[inline(never)]
    fn of(values: &Row<T>) -> Self {
        let (mut finite, mut count) = (*values, 0);
        for &value in values {
            store(&mut finite, count, Lanes([value]));
            count += usize::from(value.is_finite());
        }
        let sorted = head_mut(&mut finite, count);
        sort::sort_by(sorted, |a, b| a < b);
        let spread = match sorted.get(count / 4..count - count / 4) {
            Some(&[low, .., high]) => (high - low) / T::of(1.2),
            _ => T::ZERO,
        };
        Self {
            top: sorted.last().copied().unwrap_or(-T::INFINITY),
            spread,
        }
    }
}
