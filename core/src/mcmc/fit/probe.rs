//! Fitting the curve of one coordinate exactly, where its scale varies by orders of magnitude.
//!
//! In the neck of a funnel a location must be right to a small part of a tiny scale, at places that
//! the map's own proposals hardly reach. Gradient steps stop short there, and the chain then never
//! enters. So the coordinate is probed at three values with all else held still, which gives its
//! conditional mean and scale, over a wide range of what it is linked to. One Gauss-Newton step on
//! those probes then moves all of its terms at once.

use crate::mcmc::map::{Axis, Map, Warp, flare, is_linked};
use crate::mcmc::table::{BATCH, Table, cell};
use crate::numbers::memory::{head_mut, take};
use crate::{Lanes, Real, Stream, linalg, math};

/// The probes in a batch, each of three columns.
const PROBES: usize = BATCH / 3;
/// The columns that they fill.
pub const COLUMNS: usize = 3 * PROBES;
/// How far the outer two values of a probe are from the middle one, in standard deviations.
const ARM: f64 = 1.5;
/// How far the linked coordinates range, in standard deviations.
const RANGE: f64 = 3.2;
/// A divergence at which the map misses a coordinate's conditional law altogether.
const LOST: f64 = 4.0;
/// Where some log scale is this far below its usual value, local moves cannot make up for the map.
const DEEP: f64 = 2.0;

/// The normal equations of one coordinate. The unknowns are the changes of the factor's entry, the
/// bend and the tilt for each earlier coordinate, and then of its location, log scale, force and precision.
pub struct Equations<'a, T> {
    coordinate: usize,
    matrix: &'a mut [T],
    right: &'a mut [T],
    row: &'a mut [T],
}

const fn unknowns(coordinate: usize) -> usize {
    3 * coordinate + 4
}

/// How many batches one coordinate gets.
pub fn batches(coordinate: usize) -> u32 {
    coordinate as u32 + 8
}

/// The inputs that a warp spaces evenly, and its log slope at each.
fn arms<T: Real>(warp: Warp<T>) -> [(T, T); 3] {
    [-ARM, 0.0, ARM].map(|arm| {
        let (flared, ln_slope) = warp.invert(T::of(arm));
        let (input, slope) = flare::invert(flared);
        (input, ln_slope + math::ln(slope))
    })
}

/// How far the target's conditional mean and log scale are from the map's, by one probe.
fn errors<T: Real>(ln_weights: [T; 3], arms: [(T, T); 3]) -> Option<[T; 2]> {
    let (arm, half) = (T::of(ARM), T::of(0.5));
    // The slope and the downward curvature of a parabola.
    let parabola = |[low, middle, high]: [T; 3]| {
        (
            (high - low) * half / arm,
            ((middle - low) + (middle - high)) / (arm * arm),
        )
    };
    let mut target = ln_weights;
    for (value, &(_, ln_slope)) in target.iter_mut().zip(&arms) {
        *value -= ln_slope;
    }
    let (slope, curvature) = parabola(target);
    let (map_slope, map_curvature) =
        parabola(arms.map(|(input, ln_slope)| -half * input * input - ln_slope));
    let slope = slope - map_slope;
    let errors = if curvature > T::ZERO {
        let ln_scale = half * math::ln(map_curvature.at_least(T::of(0.01)) / curvature);
        [
            slope / curvature.at_least(map_curvature * half),
            ln_scale.at_least(-T::ONE).at_most(T::ONE),
        ]
    } else {
        // In a power-law tail, the peak is as far off as the slope over the curvature.
        [
            slope / (-curvature).at_least(slope * slope * T::of(0.25)),
            T::ZERO,
        ]
    };
    (curvature + slope)
        .is_finite()
        .then_some(errors)
        .filter(|[mean, _]| mean.is_finite())
}

/// Fills the table with probes, as points that have yet to go through the map's warps.
pub fn lay_out<T: Real>(
    coordinate: usize,
    map: &Map<'_, T>,
    table: &mut Table<'_, T>,
    stream: &mut Stream,
) {
    let links = map.links_of(coordinate);
    for (index, (row, axis)) in table.sphere.iter_mut().zip(&*map.axes).enumerate() {
        let arms = if index == coordinate {
            arms(Axis::read(axis).warp).map(|(input, _)| input)
        } else {
            [T::ZERO; 3]
        };
        for probe in row.as_chunks_mut().0 {
            let middle = match links.get(index) {
                Some(link) if is_linked(link) => stream.uniform(T::of(-RANGE), T::of(RANGE)),
                Some(_) => stream.standard_normal(),
                None => T::ZERO,
            };
            *probe = arms.map(|arm| middle + arm);
        }
    }
}

impl<'a, T: Real> Equations<'a, T> {
    pub const fn len(dim: usize) -> usize {
        let size = unknowns(dim.saturating_sub(1));
        linalg::triangle_len(size) + 2 * size
    }

    /// The equations that `memory` holds, or none yet if `is_fresh`.
    pub fn new(coordinate: usize, mut memory: &'a mut [T], is_fresh: bool) -> Self {
        if is_fresh {
            memory.fill(T::ZERO);
        }
        let size = unknowns(coordinate);
        let matrix = take(&mut memory, linalg::triangle_len(size));
        Self {
            coordinate,
            matrix,
            right: take(&mut memory, size),
            row: take(&mut memory, size),
        }
    }

    /// Takes in a table of evaluated probes, in O(d²) for each. Returns the mean divergence of the
    /// map's conditional law from the target's, counting only what is deep in a neck.
    #[inline(never)]
    pub fn add(&mut self, map: &Map<'_, T>, table: &Table<'_, T>) -> Option<T> {
        let index = self.coordinate;
        let axis = Axis::read(map.axes.get(index)?);
        let arms = arms(axis.warp);
        let mut divergence = T::ZERO;
        for probe in 0..PROBES {
            let column = 3 * probe + 1;
            let columns = [column - 1, column, column + 1];
            let Some([mean, ln_scale]) =
                errors(columns.map(|column| table.ln_weight(column)), arms)
            else {
                continue;
            };

            let whitened = table.whitened.iter().map(|row| Lanes([cell(row, column)]));
            let features = table.features.iter().map(|row| Lanes([cell(row, column)]));
            let (linear, pivot) = map.linear(index, &axis, whitened.clone());
            let curve = map.curve(index, &axis, features.clone(), linear, pivot);
            let mut depths = features
                .clone()
                .take(index)
                .enumerate()
                .map(|(earlier, feature)| -map.tilt_by(earlier) * feature.get(0));
            if depths.any(|depth| depth > T::of(DEEP)) {
                divergence += (T::of(0.5) * mean * mean + ln_scale * ln_scale).at_most(T::of(LOST));
            }
            for (location, scale, error) in [(T::ONE, T::ZERO, mean), (T::ZERO, T::ONE, ln_scale)] {
                let scores = curve.scores(Lanes([location]), Lanes([scale]));
                let (by_mean, by_stretch) = (scores.location.get(0), scores.stretch.get(0));
                let (earlier, own) = self.row.split_last_chunk_mut()?;
                *own = [by_mean, scale, scores.force.get(0), scores.precision.get(0)];
                let links = map.links_of(index).iter().zip(&*map.axes);
                for ((terms, (link, axis)), (whitened, feature)) in earlier
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(links)
                    .zip(whitened.clone().zip(features.clone()))
                {
                    let line = if is_linked(link) {
                        feature.get(0) / Axis::read(axis).width
                    } else {
                        T::ZERO
                    };
                    *terms = [
                        by_mean * whitened.get(0),
                        by_mean * line * line,
                        by_stretch * line,
                    ];
                }
                // A parabola says less about a mean that is far outside it.
                let weight = T::ONE
                    / (T::ONE
                        + if scale == T::ZERO {
                            mean.abs()
                        } else {
                            mean * mean + error.abs()
                        });
                if (linalg::dot(self.row, self.row) * error).is_finite() {
                    linalg::add_outer(self.matrix, weight, self.row);
                    linalg::add_scaled(self.right, weight * error, self.row);
                }
            }
        }
        Some(divergence / T::from_usize(PROBES))
    }

    /// Solves the equations and moves the map, in O(d³). Does nothing if they have no finite solution.
    #[inline(never)]
    pub fn apply(self, map: &mut Map<'_, T>) -> Option<()> {
        let Self {
            coordinate,
            matrix,
            right: changes,
            ..
        } = self;
        for pivot in linalg::rows_mut(matrix).filter_map(<[_]>::last_mut) {
            // Holds still whatever the probes say little about.
            *pivot += T::of(0.1) + *pivot * T::of(64.0) * T::EPSILON;
        }
        linalg::cholesky(matrix).then_some(())?;
        let last_pivot = *matrix.last()?;
        linalg::solve(matrix, changes);
        let ([precision, force], links) = linalg::rows_mut(map.curves)
            .nth(coordinate)?
            .split_last_mut()?;
        // The precision is solved for first, so the others can allow for its staying positive.
        let last = changes.last_mut()?;
        *last = last.at_least(-*precision * last_pivot);
        linalg::solve_transposed(matrix, changes);
        linalg::dot(changes, changes).is_finite().then_some(())?;

        let (earlier, &[offset, ln_growth, more_force, more_precision]) =
            changes.split_last_chunk()?;
        let (earlier, growth) = (earlier.as_chunks().0, math::exp(ln_growth));
        *precision = (*precision + more_precision).at_least(T::ZERO);
        *force = (*force + more_force) / growth;
        for (([bend, tilt], axis), &[_, more_bend, more_tilt]) in
            links.iter_mut().zip(&*map.axes).zip(earlier)
        {
            let width = Axis::read(axis).width;
            *bend = (*bend + more_bend / width / width) / growth;
            *tilt += more_tilt / width;
        }
        // Later coordinates see this one through the factor too, and must not move.
        for (stored, row) in map.axes.iter_mut().zip(linalg::rows_mut(map.factor)) {
            let Some((entry, before)) = head_mut(row, coordinate + 1)
                .split_last_mut()
                .filter(|(_, before)| before.len() == coordinate)
            else {
                continue;
            };
            for (earlier_entry, &[change, ..]) in before.iter_mut().zip(earlier) {
                *earlier_entry += *entry * change;
            }
            Axis::update(stored, |axis| axis.centre += *entry * offset);
            *entry *= growth;
        }
        map.form.ln_determinant += ln_growth;
        Some(())
    }
}
