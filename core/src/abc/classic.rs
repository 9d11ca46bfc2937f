//! The published method: Toni et al. (2009), with the kernel of Sturrock and Shahrezaei (2026).
//!
//! Every generation is new. Its tolerance is a quantile of the last distances, and its proposal puts
//! a kernel on every particle, so weighing it costs O(N² p).

use super::outcome::Stop;
use super::policy::{Plan, Situation};
use crate::Real;
use crate::numbers::memory::collect;
use crate::sort::select_by;

pub(super) fn plan<T: Real>(situation: Situation<'_, '_, T>) -> Result<Plan<T>, Stop> {
    let Situation {
        settings,
        last,
        population,
        proposal,
        scratch,
        lanes: [lanes, _],
        ..
    } = situation;
    let options = settings.classic.unwrap_or_default();
    let floor = settings.floor.unwrap_or(T::ZERO);
    if last.tolerance <= floor {
        return Err(Stop::Tolerance);
    }
    let tolerance = if options.tolerances.is_empty() {
        let distances = collect(population.rows().map(|row| row.distance), scratch);
        let rank = (options.quantile * T::from_usize(population.len - 1)).to_usize();
        // Discrete summaries tie, and the quantile may then be the last tolerance again.
        select_by(distances, rank, T::lt)
            .filter(|&quantile| quantile < last.tolerance)
            .or_else(|| population.largest_distance_below(last.tolerance))
            .ok_or(Stop::Stalled)?
    } else {
        let next = usize::try_from(last.index)
            .ok()
            .and_then(|index| options.tolerances.get(index));
        *next.ok_or(Stop::Tolerance)?
    };
    if !proposal
        .kernels
        .fit_scale(population.positions(), options.inflation)
    {
        return Err(Stop::Collapsed);
    }
    proposal.kernels.set_centres(population.positions(), lanes);
    Ok(Plan::fresh(tolerance.at_least(floor), settings.particles))
}
