//! The default method, which is this project's own.
//!
//! Particles within the new tolerance survive, so a generation replaces only part of the population.
//! Proposals come from a Gaussian mixture fitted to it, with Cauchy kernels as insurance for the
//! tails. The population starts small, when each step gains much, and grows with the work done. A
//! last phase holds the tolerance and fills it up.

use super::outcome::Stop;
use super::policy::{Plan, Situation};
use super::pool::{Pool, systematic};
use super::proposal::{CENTRES, COMPONENTS};
use crate::math::{exp, powf, sqrt};
use crate::numbers::memory::{collect, copy};
use crate::psis::effective_size;
use crate::sort::sort_by;
use crate::statistics::mixture::{Component, Shrinkage, Workspace};
use crate::{Real, Stream, linalg};

/// The Cauchy kernels' scale matrix over the population's covariance.
const KERNEL_INFLATION: f64 = 6.0;

/// At its floor a run fills the population for at most this many generations.
const MOST_FILLING: u32 = 12;

/// The size of generation 0, memory allowing.
pub(super) fn first_size(parameters: usize) -> usize {
    (30 * parameters).max(256)
}

pub(super) fn plan<T: Real>(mut situation: Situation<'_, '_, T>) -> Result<Plan<T>, Stop> {
    let Situation {
        settings,
        last,
        last_plan,
        population,
        ..
    } = situation;
    let floor = settings.floor.unwrap_or(T::ZERO);
    let (at_floor, is_short) = (last.tolerance <= floor, settings.budget_is_short(&last));
    let lower = if at_floor || is_short {
        None
    } else {
        lower_tolerance(population, situation.scratch)
    };
    let is_full = last.ess >= T::from_usize(settings.particles) * T::of(0.5)
        || last_plan.filling >= MOST_FILLING;
    let (tolerance, size, filling) = match lower {
        Some(tolerance) => (tolerance.at_least(floor), situation.working_size(), 0),
        None if is_full && at_floor => return Err(Stop::Tolerance),
        None if is_full && !is_short => return Err(Stop::Stalled),
        None => (
            last.tolerance,
            settings.particles.min(2 * population.len),
            last_plan.filling + 1,
        ),
    };
    situation.fit_proposal().ok_or(Stop::Collapsed)?;
    let Situation {
        incoming, mut rng, ..
    } = situation;
    keep_survivors(population, tolerance, size * 3 / 5, incoming, &mut rng);
    let wanted = (size - incoming.len) as u64;
    Ok(Plan {
        tolerance,
        wanted,
        enough: wanted - wanted / 3,
        survivors: incoming.len,
        filling,
    })
}

impl<T: Real> Situation<'_, '_, T> {
    /// The size of the next population.
    fn working_size(&self) -> usize {
        let layout = self.population.layout;
        // With many summaries the tolerance falls slowly, so its bias outweighs sampling error and
        // the population should grow slowly too.
        let first = T::from_usize(self.settings.first_size(layout.free));
        let work =
            (T::from_u64(self.last.total_simulations) / (T::of(20.0) * first)).at_least(T::ONE);
        let grown = first * powf(work, T::of(2.0) / T::from_usize(1 + layout.summaries));
        // While acceptances are cheap, a large population keeps long ridges covered at little cost.
        let cheap = T::from_u64(self.settings.budget) * self.last.acceptance() / T::of(500.0);
        grown
            .at_least(cheap)
            .to_usize()
            .min(self.settings.particles)
    }

    fn fit_proposal(&mut self) -> Option<()> {
        let Self {
            population,
            proposal,
            rng,
            lanes: [points, white],
            ..
        } = self;
        proposal
            .kernels
            .fit_scale(population.positions(), T::of(KERNEL_INFLATION))
            .then_some(())?;
        let copies = systematic(population.weights(), CENTRES, rng.unit());
        let centres = copies.zip(population.rows());
        proposal.kernels.set_centres(
            centres.map(|(copies, row)| (T::from_usize(copies), row.position)),
            points,
        );

        // The mixture follows the population by one split and one EM step in each generation.
        let (gaussians, dim) = (
            &mut proposal.gaussians,
            T::from_usize(population.layout.free),
        );
        if gaussians.len == 0 {
            let (mean, factor) = proposal.kernels.shape();
            gaussians.push(T::ONE, |own_mean, own_factor| {
                copy(own_mean, mean);
                copy(own_factor, factor);
                linalg::scale(own_factor, T::ONE / sqrt(T::of(KERNEL_INFLATION)));
            });
        }
        let supported = self.last.ess / (dim + dim).at_least(T::of(24.0));
        if gaussians.len < supported.to_usize().min(COMPONENTS) {
            gaussians.split_heaviest(rng);
        }
        let mut workspace = Workspace {
            sums: proposal.sums,
            points,
            white,
        };
        gaussians.em_step(
            population.positions(),
            Shrinkage::Pooled,
            T::of(3.0),
            &mut workspace,
        );
        // Proposing as the square root of the posterior favours its light and wide parts, where an
        // acceptance is rare and so carries a heavy weight.
        let ln_volume = |component: Component<'_, T>| linalg::ln_determinant(component.factor);
        let widest = gaussians
            .iter()
            .map(ln_volume)
            .fold(-T::INFINITY, T::at_least);
        gaussians.reweigh(|component| sqrt(component.weight * exp(ln_volume(component) - widest)));
        // The more dimensions, the more a wide or heavy-tailed proposal wastes.
        proposal.inflation = T::ONE + (T::of(2.1) / sqrt(dim)).at_most(T::of(0.9));
        proposal.gaussian_share = T::ONE
            - (T::of(1.5) / dim)
                .at_least(T::of(0.25))
                .at_most(T::of(0.75));
        Some(())
    }
}

/// The smallest tolerance whose survivors hold half the weight and a fair effective size. It is the
/// largest distance if the weights are too uneven to drop any, and `None` if all distances tie.
fn lower_tolerance<T: Real>(population: &Pool<'_, T>, scratch: &mut [T]) -> Option<T> {
    let pairs = collect(
        population
            .iter()
            .map(|(weight, row)| [row.distance, weight]),
        scratch.as_chunks_mut().0,
    );
    sort_by(pairs, |a, b| a < b);
    let &[largest, _] = pairs.last()?;
    let next_largest = population.largest_distance_below(largest)?;
    let fair_size = T::of(0.2) * T::from_usize(population.len);
    let (mut sum, mut squares) = (T::ZERO, T::ZERO);
    for &[distance, weight] in &*pairs {
        (sum, squares) = (sum + weight, squares + weight * weight);
        if sum >= T::of(0.5) && sum * sum >= fair_size * squares {
            // With discrete summaries this may be the largest distance: step past the tie.
            return Some(distance.at_most(next_largest));
        }
    }
    Some(largest)
}

/// Moves the particles within `tolerance` to `incoming`. If there are more than `room`, the light
/// ones are thinned at random, without bias.
fn keep_survivors<T: Real>(
    population: &Pool<'_, T>,
    tolerance: T,
    room: usize,
    incoming: &mut Pool<'_, T>,
    rng: &mut Stream,
) {
    let survivors = population
        .iter()
        .filter(|&(weight, row)| row.distance <= tolerance && weight > T::ZERO);
    let weights = survivors.clone().map(|(weight, _)| weight);
    // Groups of particles join in proportion to their effective sizes.
    let scale = effective_size(weights.clone()) / weights.clone().sum();
    // A particle is kept with probability min(1, weight / level), and these sum to `room`.
    let mut level = T::ZERO;
    if weights.clone().count() > room {
        level = T::INFINITY;
        for _ in 0..16 {
            let heavy = weights.clone().filter(|&weight| weight >= level).count();
            let light: T = weights.clone().filter(|&weight| weight < level).sum();
            level = light / T::from_usize(room.saturating_sub(heavy).max(1));
        }
    }
    let mut credit: T = rng.unit();
    for (weight, row) in survivors {
        credit += (weight / level).at_most(T::ONE);
        if credit >= T::ONE && incoming.len < room {
            credit -= T::ONE;
            collect(row.values(), incoming.push(weight.at_least(level) * scale));
        }
    }
}
