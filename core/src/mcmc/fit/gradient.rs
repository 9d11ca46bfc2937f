//! One step of learning the map, from one batch of its own proposals.
//!
//! The map is right when every candidate has the same weight. So each candidate pushes the map's
//! density q at its own place up or down, by how far its weight is from the batch's mean, along the
//! score ∇ ln q. The push vanishes as the fit improves, and its noise with it, so a target that the
//! map can match is learnt at a geometric rate.
//!
//! Scores are taken in whitened coordinates, where the Fisher information is near the identity. A
//! candidate's push is divided by the squared length of its score, as in Kaczmarz's method, so that
//! one in the neck of a funnel cannot throw the map.

use crate::mcmc::map::{Axis, LEAST_TAIL, Map, Projection, Radial, Shape};
use crate::mcmc::table::{BATCH, Row, Table, norm_squared, records};
use crate::{Lanes, Real, linalg, math, simd};

pub type All<T> = Lanes<T, BATCH>;

/// Scratch space, of which nothing outlives a step.
pub struct Gradient<'m, T> {
    /// For each coordinate, the scores of its location, log scale, skew and tail.
    scores: &'m mut [[Row<T>; 4]],
    /// For each coordinate, its change of location and the factor on its scale.
    changes: &'m mut [[T; 2]],
}

/// Learning rates: each group of parameters has a share of the step, split among its members.
#[derive(Clone, Copy)]
struct Rates<T> {
    /// Of what each coordinate has one of.
    axis: T,
    /// Of what each pair of coordinates has one of.
    pair: T,
    /// Of the overall scale.
    size: T,
    /// Of the radial law.
    radial: T,
}

impl<T: Real> Rates<T> {
    fn new(dim: T, radial: Radial<T>, learns_radial: bool) -> Self {
        // A whole batch must not overshoot any one parameter.
        let most = T::of(1.0 / (1.5 * BATCH as f64));
        Self {
            axis: (T::of(0.25) / dim).at_most(most),
            pair: (T::of(2.0) / (dim * dim)).at_most(most),
            size: most * T::of(0.5) * (radial.spread * radial.spread).at_most(T::ONE),
            radial: if learns_radial {
                most * T::of(0.5)
            } else {
                T::ZERO
            },
        }
    }
}

impl<'m, T: Real> Gradient<'m, T> {
    pub const fn len(dim: usize) -> usize {
        dim * (4 * BATCH + 2)
    }

    pub fn new(dim: usize, memory: &mut &'m mut [T]) -> Self {
        Self {
            scores: records(memory, 4 * dim).as_chunks_mut().0,
            changes: records(memory, dim),
        }
    }

    /// Moves the map by each candidate's `push`, in O(d²) for each. Spoils the table's inner rows.
    pub fn step(
        &mut self,
        map: &mut Map<'_, T>,
        table: &mut Table<'_, T>,
        push: All<T>,
        learns_radial: bool,
    ) {
        let Projection::Learnt(radial) = map.form.projection else {
            return;
        };
        let rates = Rates::new(map.dim(), radial, learns_radial);
        simd::run(
            #[inline(always)]
            || {
                let square = norm_squared(table.sphere, 0);
                let scores = radial.scores(map.dim(), square, Lanes(*table.height));
                let (size, mut length) =
                    self.score_axes(map, table, scores.gain, scores.pull, rates);
                let mut shared = [
                    size.0,
                    scores.spread.0,
                    scores.warp.skew.0,
                    scores.warp.tail.0,
                ];
                let half = rates.radial * T::of(0.5);
                let shared_rates = [rates.size, half, half, rates.radial];
                for (&score, &rate) in shared.iter().zip(&shared_rates) {
                    length += Lanes(score) * Lanes(score) * rate;
                }
                let mut push = push / length.at_least(Lanes::splat(T::ONE));
                if !total(length).is_finite() {
                    let rows = self
                        .scores
                        .as_flattened_mut()
                        .iter_mut()
                        .chain(&mut shared)
                        .chain([&mut push.0]);
                    silence(
                        rows.chain(&mut *table.whitened).chain(&mut *table.features),
                        length,
                    );
                }
                let mut changes = shared_rates;
                for (change, &score) in changes.iter_mut().zip(&shared) {
                    *change *= total(push * Lanes(score));
                }
                let [ln_size, ln_spread, skew, tail] = changes;
                self.move_axes(map, table, push, ln_size, rates);
                self.move_factor(map, table, rates);
                map.form.projection = Projection::Learnt(Radial {
                    spread: radial.spread * math::exp(ln_spread),
                    warp: radial
                        .warp
                        .nudged(skew, tail, T::of(Radial::<T>::LEAST_TAIL)),
                });
            },
        );
    }

    /// Fills in the scores. Returns the overall scale's, and the squared length of the others.
    #[inline(always)]
    fn score_axes(
        &mut self,
        map: &Map<'_, T>,
        table: &Table<'_, T>,
        gain: All<T>,
        pull: All<T>,
        rates: Rates<T>,
    ) -> (All<T>, All<T>) {
        let (shape, half) = (map.form.shape, T::of(0.5));
        let (mut size, mut length) = (All::ZERO, All::ZERO);
        // What a unit score of the location, or of the scale, adds to the length.
        let (mut by_location, mut by_scale) =
            (All::splat(rates.axis), All::splat(rates.axis * half));
        let inputs = table
            .sphere
            .iter()
            .zip(&*table.whitened)
            .zip(&*table.features);
        for (index, ((scores, axis), ((&sphere, &whitened), &feature))) in self
            .scores
            .iter_mut()
            .zip(&*map.axes)
            .zip(inputs)
            .enumerate()
        {
            let [location_row, scale_row, skew_row, tail_row] = scores;
            let axis = Axis::read(axis);
            let (mut value, mut pull) = (Lanes(sphere) * gain, Lanes(sphere) * pull);
            if shape >= Shape::Skewed {
                let warped = axis.warp.apply(value);
                let scores = axis.warp.scores(value, &warped, pull);
                (value, pull) = (warped.value, scores.output);
                (*skew_row, *tail_row) = (scores.skew.0, scores.tail.0);
                length += (scores.skew * scores.skew * half + scores.tail * scores.tail)
                    * (rates.axis * half);
            }
            let (mut location, scale) = (-pull, -(pull * value + T::ONE));
            if shape == Shape::Curved {
                let [_, ln_stretch] = map.curve(index, table.features, 0);
                location *= (-ln_stretch).exp();
            }
            (*location_row, *scale_row) = (location.0, scale.0);
            size += scale;
            length += location * location * by_location + scale * scale * by_scale;
            by_location += Lanes(whitened) * Lanes(whitened) * rates.pair;
            if shape == Shape::Curved {
                let feature = Lanes(feature) * (T::ONE / axis.width);
                let bowl = feature * feature - T::ONE;
                by_location += bowl * bowl * (rates.pair * half);
                by_scale += feature * feature * (rates.pair * half);
            }
        }
        (size, length)
    }

    /// Moves all but the centre and the factor, and leaves the location scores multiplied by `push`.
    #[inline(always)]
    fn move_axes(
        &mut self,
        map: &mut Map<'_, T>,
        table: &mut Table<'_, T>,
        push: All<T>,
        ln_size: T,
        rates: Rates<T>,
    ) {
        let (shape, half) = (map.form.shape, T::of(0.5));
        let curves = linalg::rows_mut(map.shift).zip(linalg::rows_mut(map.stretch));
        for (index, ((scores, change), (shifts, stretches))) in self
            .scores
            .iter_mut()
            .zip(&mut *self.changes)
            .zip(curves)
            .enumerate()
        {
            let [location_row, scale, ..] = scores;
            let (location, scale) = (Lanes(*location_row) * push, Lanes(*scale) * push);
            *location_row = location.0;
            let mut offset = rates.axis * total(location);
            let ln_growth = rates.axis * half * total(scale) + ln_size;
            let growth = math::exp(ln_growth);
            map.form.ln_determinant += ln_growth;
            if shape == Shape::Curved {
                let earlier = map.axes.iter().zip(&*table.features).take(index);
                for ((shift, stretch), (axis, &feature)) in
                    shifts.iter_mut().zip(stretches).zip(earlier)
                {
                    let per_width = T::ONE / Axis::read(axis).width;
                    let feature = Lanes(feature) * per_width;
                    // Less its mean, so that bending a coordinate does not also move it.
                    let bend = rates.pair * half * total(location * (feature * feature - T::ONE));
                    offset -= bend;
                    *shift = (*shift + bend * per_width * per_width) / growth;
                    *stretch += rates.pair * half * total(scale * feature) * per_width;
                }
            }
            *change = [offset, growth];
        }
        if shape < Shape::Skewed {
            return;
        }
        for ((stored, &[_, _, skew, tail]), &feature) in
            map.axes.iter_mut().zip(&*self.scores).zip(&*table.features)
        {
            let mut axis = Axis::read(stored);
            let (skew, tail) = (total(push * Lanes(skew)) * half, total(push * Lanes(tail)));
            axis.warp = axis.warp.nudged(
                skew * rates.axis * half,
                tail * rates.axis * half,
                T::of(LEAST_TAIL),
            );
            if shape == Shape::Curved {
                // A running mean of the feature's size, scaled to be the sd of a normal one.
                let sizes = Lanes(feature)
                    .abs()
                    .at_most(Lanes::splat(T::of(4.0) * axis.width));
                axis.width +=
                    T::of(0.02) * (total(sizes) * T::of(1.25 / BATCH as f64) - axis.width);
            }
            *stored = axis.write();
        }
    }

    /// `centre += factor offsets`, and `factor *= growths + Σ location whitenedᵀ` below the diagonal.
    /// A running sum along each row makes that product O(d²).
    #[inline(always)]
    fn move_factor(&self, map: &mut Map<'_, T>, table: &Table<'_, T>, rates: Rates<T>) {
        for (stored, row) in map.axes.iter_mut().zip(linalg::rows_mut(map.factor)) {
            let (mut later, mut offset) = (All::ZERO, T::ZERO);
            let columns = self.scores.iter().zip(&*self.changes).zip(&*table.whitened);
            for (entry, ((&[location, ..], &[moved, growth]), &whitened)) in
                row.iter_mut().zip(columns).rev()
            {
                let old = *entry;
                *entry = old * growth + rates.pair * total(later * Lanes(whitened));
                later += Lanes(location) * old;
                offset += old * moved;
            }
            let axis = Axis::read(stored);
            *stored = Axis {
                centre: axis.centre + offset,
                ..axis
            }
            .write();
        }
    }
}

/// The sum over a batch, by halves: an order that is fixed, and that vectorises.
#[inline(always)]
pub fn total<T: Real>(values: All<T>) -> T {
    #[inline(always)]
    fn fold<T: Real, const HALF: usize>(values: &[T]) -> Lanes<T, HALF> {
        match values.as_chunks().0 {
            &[low, high] => Lanes(low) + Lanes(high),
            _ => Lanes::splat(T::NAN),
        }
    }
    let Lanes([a, b]) = fold(&fold::<T, 4>(&fold::<T, 8>(&values.0).0).0);
    a + b
}

/// Zeroes the candidates whose scores have overflowed.
#[cold]
fn silence<'a, T: Real>(rows: impl Iterator<Item = &'a mut Row<T>>, length: All<T>) {
    for row in rows {
        *row = Lanes(*row)
            .zip_map(
                length,
                |x, length| if length.is_finite() { x } else { T::ZERO },
            )
            .0;
    }
}
