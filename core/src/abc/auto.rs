//! The default method, which is this project's own.
//!
//! Particles within the new tolerance survive, so a generation replaces only part of the population.
//! Proposals come from a Gaussian mixture fitted to it, with Cauchy kernels as insurance for the
//! tails. The population starts small, when each step gains much, and grows with the work done. A
//! last phase holds the tolerance and fills it up.

use super::outcome::Stop;
use super::policy::{Plan, Situation};
use super::pool::{Pool, merge_share, systematic};
use super::proposal::{CENTRES, COMPONENTS};
use crate::math::{exp, powf, sqrt};
use crate::numbers::memory::{collect, copy};
use crate::sort::sort_by;
use crate::statistics::mixture::{Shrinkage, Workspace};
use crate::{Real, Stream, linalg};

pub(crate) fn knob<T: Real>(name: &str, default: f64) -> T {
    #[cfg(all(feature = "simd", unix))]
    let default = std::env::var(name).map_or(default, |v| v.parse().unwrap_or(default));
    let _ = name;
    T::of(default)
}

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
    let at_floor = last.tolerance <= floor;
    let lower = if at_floor || settings.budget_is_short(&last) {
        None
    } else {
        lower_tolerance(population, situation.scratch)
    };
    let (tolerance, size, filling) = match lower {
        Some(tolerance) => (tolerance.at_least(floor), situation.working_size(), 0),
        None => (
            last.tolerance,
            settings.particles.min(2 * population.len),
            last_plan.filling + 1,
        ),
    };
    let is_full =
        last.ess >= T::from_usize(settings.particles) * T::of(0.5) || last_plan.filling >= 12;
    if lower.is_none() && is_full && !settings.budget_is_short(&last) {
        return Err(if at_floor {
            Stop::Tolerance
        } else {
            Stop::Stalled
        });
    }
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
    /// Grows as the size that balances sampling error against the tolerance's bias.
    fn working_size(&self) -> usize {
        let layout = self.population.layout;
        let first = T::from_usize(self.settings.first_size(layout.free));
        let work = (T::from_u64(self.last.total_simulations) / (knob::<T>("WORK", 20.0) * first))
            .at_least(T::ONE);
        let size = first * powf(work, T::of(4.0) / T::from_usize(4 + layout.summaries));
        size.to_usize().min(self.settings.particles)
    }

    fn fit_proposal(&mut self) -> Option<()> {
        let Self {
            population,
            proposal,
            rng,
            lanes: [points, white],
            ..
        } = self;
        let dim = T::from_usize(population.layout.free);
        let kernel_inflation = knob::<T>("KI", 4.0);
        proposal
            .kernels
            .fit_scale(population.positions(), kernel_inflation)
            .then_some(())?;
        let copies = systematic(population.weights(), CENTRES, rng.unit());
        for (copies, row) in copies
            .zip(population.rows())
            .filter(|&(copies, _)| copies > 0)
        {
            proposal.kernels.push(T::from_usize(copies), row.position);
        }

        let gaussians = &mut proposal.gaussians;
        let supported = (self.last.ess / (knob::<T>("PER", 2.0) * dim).at_least(T::of(24.0)))
            .to_usize()
            .clamp(1, COMPONENTS);
        if gaussians.len == 0 {
            let (mean, factor) = proposal.kernels.shape();
            gaussians.push(T::ONE, |own_mean, own_factor| {
                copy(own_mean, mean);
                copy(own_factor, factor);
                linalg::scale(own_factor, T::ONE / sqrt(kernel_inflation));
            });
        }
        if gaussians.len < supported {
            gaussians.split_heaviest(rng);
        }
        let mut workspace = Workspace {
            sums: proposal.sums,
            points,
            white,
        };
        for _ in 0..knob::<T>("EM", 2.0).to_usize() {
            gaussians.em_step(
                population.positions(),
                Shrinkage::Pooled,
                knob("FEW", 3.0),
                &mut workspace,
            );
        }
        // The best proposal for ABC goes as the square root of the posterior (Alsing et al. 2018),
        // which favours light and wide components.
        let ln_volume = linalg::ln_determinant(proposal.kernels.shape().1);
        let ln_smallest = gaussians
            .iter()
            .map(|c| linalg::ln_determinant(c.factor))
            .fold(ln_volume, T::at_most);
        gaussians.reweigh(|c| {
            sqrt(c.weight)
                * exp(T::of(0.5)
                    * (linalg::ln_determinant(c.factor) - ln_smallest).at_most(T::of(80.0)))
        });
        proposal.inflation =
            T::ONE + (knob::<T>("INF", 2.1) / sqrt(dim)).at_most(knob("INFMAX", 0.6));
        proposal.gaussian_share = T::ONE
            - (knob::<T>("BETA", 1.5) / dim)
                .at_least(knob("BMIN", 0.25))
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
    let fair_size = knob::<T>("FAIR", 0.2) * T::from_usize(population.len);
    let keep = knob::<T>("KEEP", 0.5);
    let (mut sum, mut squares) = (T::ZERO, T::ZERO);
    for &[distance, weight] in &*pairs {
        (sum, squares) = (sum + weight, squares + weight * weight);
        if sum >= keep && sum * sum >= fair_size * squares {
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
    let scale = merge_share(weights.clone()) / weights.clone().sum();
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
            incoming.push(weight.at_least(level) * scale, row.values());
        }
    }
}
