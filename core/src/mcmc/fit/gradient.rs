//! One step of learning the map, from one batch of its own proposals.
//!
//! The map is right when every candidate has the same weight. So each candidate pushes the map's
//! density q at its own place up or down, by how far its weight is from the batch's mean, along the
//! score ∇ ln q. The push vanishes as the fit improves, and its noise with it, so a target that the
//! map can match is learnt at a geometric rate.
//!
//! Scores are taken in whitened coordinates, where the Fisher information is near the identity. A
//! candidate's push is divided by the squared length of its score, as in Kaczmarz's method. One from
//! the neck of a funnel then sets the location as finely as the neck needs, and cannot throw the map.

use super::rows::{GROUPS, add_scaled, dot, product, total};
use super::stage::Aim;
use crate::mcmc::map::{Axis, LEAST_TAIL, Map, Projection, Radial, Shape, flare, is_linked};
use crate::mcmc::table::{BATCH, Row, Table, column_group, load, norm_squared, records, store};
use crate::numbers::memory::{head, head_mut};
use crate::{LANES, Lanes, Real, linalg, math, simd};

/// A coordinate's own parameters: location, log scale, skew and tail.
const OWN: usize = 4;

/// Scratch space, of which nothing outlives a step.
pub struct Gradient<'m, T> {
    /// The scores of each coordinate's own parameters.
    scores: &'m mut [[Row<T>; OWN]],
    /// For each coordinate, its change of location and the factor on its scale.
    changes: &'m mut [[T; 2]],
}

/// Learning rates: each group of parameters has a share of the step, split among its members, and
/// divided by their information in a standard normal.
struct Rates<T> {
    own: [T; OWN],
    /// How many of those the map's shape uses.
    in_use: usize,
    /// Of the factor's entries.
    pair: T,
    /// Of a link's bend and tilt.
    link: T,
    /// Of the overall scale, and of the radial law's spread, skew and tail.
    shared: [T; 4],
}

impl<T: Real> Rates<T> {
    fn new(map: &Map<'_, T>, radial: Radial<T>, learns_radial: bool) -> Self {
        // A whole batch must not overshoot any one parameter.
        let (most, half, dim) = (T::of(1.0 / (1.5 * BATCH as f64)), T::of(0.5), map.dim());
        let own = (T::of(0.25) / dim).at_most(most);
        let size = most * half * (radial.spread * radial.spread).at_most(T::ONE);
        let radial = if learns_radial { most * half } else { T::ZERO };
        let (in_use, links) = match map.form.shape {
            Shape::Standard | Shape::Elliptical => (2, 1),
            Shape::Skewed => (OWN, 1),
            Shape::Curved => (OWN, map.links()),
        };
        Self {
            own: [own, own * half, own * half * half, own * half],
            in_use,
            pair: (T::of(2.0) / (dim * dim)).at_most(most),
            link: (T::of(0.5) / T::from_usize(links)).at_most(most) * half,
            shared: [size, radial * half, radial * half, radial],
        }
    }
}

impl<'m, T: Real> Gradient<'m, T> {
    pub const fn len(dim: usize) -> usize {
        dim * (OWN * BATCH + 2)
    }

    pub fn new(dim: usize, mut memory: &'m mut [T]) -> Self {
        Self {
            scores: records(&mut memory, OWN * dim).as_chunks_mut().0,
            changes: records(&mut memory, dim),
        }
    }

    /// Moves the map by `gain` times each candidate's `push`, in O(d²) for each. Spoils the table's
    /// inner rows.
    #[inline(never)]
    pub fn step(
        &mut self,
        map: &mut Map<'_, T>,
        table: &mut Table<'_, T>,
        push: &Row<T>,
        gain: T,
        aim: Aim,
    ) {
        let Projection::Learnt(radial) = map.form.projection else {
            return;
        };
        let rates = Rates::new(map, radial, aim != Aim::Seek);
        let (mut shared, mut lengths, mut push) = ([[T::ZERO; BATCH]; 4], [T::ZERO; BATCH], *push);
        for group in 0..GROUPS {
            simd::run(
                #[inline(always)]
                || {
                    self.score(map, table, radial, aim, &mut shared, group);
                    let length = self.length(map, table, &shared, &rates, group);
                    let scaled = load(&push, group) * gain / length.at_least(Lanes::splat(T::ONE));
                    store(&mut push, group, scaled);
                    store(&mut lengths, group, length);
                },
            );
        }
        for (column, _) in lengths
            .iter()
            .enumerate()
            .filter(|(_, length)| !length.is_finite())
        {
            // Its scores have overflowed.
            let inner = [&mut *table.sphere, table.whitened, table.features];
            let scores = [
                self.scores.as_flattened_mut(),
                &mut shared,
                core::slice::from_mut(&mut push),
            ];
            for rows in inner.into_iter().chain(scores) {
                clear(rows, column);
            }
        }
        let [ln_size, ln_spread, skew, tail] = changes(&shared, rates.shared, &push);
        simd::run(
            #[inline(always)]
            || {
                self.move_own(map, table, &push, ln_size, &rates);
                if map.form.shape == Shape::Curved {
                    self.move_links(map, table, &push, rates.link);
                }
                self.move_factor(map, table, rates.pair);
            },
        );
        map.form.projection = Projection::Learnt(Radial {
            spread: radial.spread * math::exp(ln_spread),
            warp: radial
                .warp
                .nudged(skew, tail, T::of(Radial::<T>::LEAST_TAIL)),
        });
    }

    /// Fills in the scores. Those of the curves' stretches take the place of the sphere points.
    #[inline(always)]
    fn score(
        &mut self,
        map: &Map<'_, T>,
        table: &mut Table<'_, T>,
        radial: Radial<T>,
        aim: Aim,
        shared: &mut [Row<T>; 4],
        group: usize,
    ) {
        let radial = radial.scores::<LANES>(
            map.dim(),
            norm_squared(table.sphere, group),
            load(table.height, group),
        );
        let mut size = Lanes::ZERO;
        let coordinates = self
            .scores
            .iter_mut()
            .zip(&*map.axes)
            .zip(&mut *table.sphere);
        for (index, (([location_row, scale_row, skew_row, tail_row], axis), sphere)) in
            coordinates.enumerate()
        {
            let axis = Axis::read(axis);
            let (mut value, mut pull) = (
                load(sphere, group) * radial.gain,
                load(sphere, group) * radial.pull,
            );
            if map.form.shape >= Shape::Skewed {
                let [flared, slope] = flare::apply(value);
                let warped = axis.warp.apply(flared);
                let scores = axis
                    .warp
                    .scores(flared, &warped, flare::pull(value, slope, pull));
                (value, pull) = (warped.value, scores.output);
                store(skew_row, group, scores.skew);
                store(tail_row, group, scores.tail);
            }
            let (mut location, scale) = (-pull, -(pull * value + T::ONE));
            if map.form.shape == Shape::Curved {
                let mut stretch = Lanes::ZERO;
                if aim == Aim::Necks && map.is_curved(index) {
                    // Probes have set this curve more finely than these steps could keep it.
                    location = Lanes::ZERO;
                } else {
                    let (linear, pivot) =
                        map.linear(index, &axis, column_group(table.whitened, group));
                    let curve = map.curve(
                        index,
                        &axis,
                        column_group(table.features, group),
                        linear,
                        pivot,
                    );
                    let scores = curve.scores(location, scale);
                    (location, stretch) = (scores.location, scores.stretch);
                }
                store(sphere, group, stretch);
            }
            store(location_row, group, location);
            store(scale_row, group, scale);
            size += scale;
        }
        for (row, score) in
            shared
                .iter_mut()
                .zip([size, radial.spread, radial.warp.skew, radial.warp.tail])
        {
            store(row, group, score);
        }
    }

    /// The squared length of each candidate's score, with each parameter weighted by its rate.
    #[inline(always)]
    fn length(
        &self,
        map: &Map<'_, T>,
        table: &Table<'_, T>,
        shared: &[Row<T>; 4],
        rates: &Rates<T>,
        group: usize,
    ) -> Lanes<T, LANES> {
        let (mut length, mut earlier) = (Lanes::ZERO, Lanes::ZERO);
        for (score, &rate) in shared.iter().zip(&rates.shared) {
            length += square(score, group) * rate;
        }
        let inner = table.sphere.iter().zip(&*table.whitened);
        for (index, (scores @ [location, ..], (stretch, whitened))) in
            self.scores.iter().zip(inner).enumerate()
        {
            for (score, &rate) in head(scores, rates.in_use).iter().zip(&rates.own) {
                length += square(score, group) * rate;
            }
            length += square(location, group) * earlier * rates.pair;
            earlier += square(whitened, group);
            if map.form.shape != Shape::Curved {
                continue;
            }
            for (link, (axis, feature)) in map
                .links_of(index)
                .iter()
                .zip(map.axes.iter().zip(&*table.features))
            {
                if is_linked(link) {
                    let line = load(feature, group) * (T::ONE / Axis::read(axis).width);
                    let bowl = line * line - T::ONE;
                    length += (square(location, group) * bowl * bowl
                        + square(stretch, group) * line * line)
                        * rates.link;
                }
            }
        }
        length
    }

    /// Moves each coordinate's own parameters, but only notes the changes of location and scale.
    /// Leaves the location scores multiplied by `push`.
    #[inline(always)]
    fn move_own(
        &mut self,
        map: &mut Map<'_, T>,
        table: &Table<'_, T>,
        push: &Row<T>,
        ln_size: T,
        rates: &Rates<T>,
    ) {
        let parts = map
            .axes
            .iter_mut()
            .zip(linalg::rows_mut(map.curves))
            .zip(&*table.features);
        for ((scores, change), ((stored, row), feature)) in
            self.scores.iter_mut().zip(&mut *self.changes).zip(parts)
        {
            let [offset, ln_scale, skew, tail] =
                changes(head(scores, rates.in_use), rates.own, push);
            scores[0] = product(&scores[0], push);
            let growth = math::exp(ln_scale + ln_size);
            map.form.ln_determinant += ln_scale + ln_size;
            *change = [offset, growth];
            let mut axis = Axis::read(stored);
            if map.form.shape >= Shape::Skewed {
                axis.warp = axis.warp.nudged(skew, tail, T::of(LEAST_TAIL));
            }
            if let (Shape::Curved, Some([_, force])) = (map.form.shape, row.last_mut()) {
                // Here and in the bends, the mean stays where it is while the scale grows.
                *force /= growth;
                // A running mean of the feature's size, scaled to be the sd of a normal one.
                let sizes = Lanes(*feature)
                    .abs()
                    .at_most(Lanes::splat(T::of(4.0) * axis.width));
                axis.width +=
                    T::of(0.02) * (total(&sizes.0) * T::of(1.25 / BATCH as f64) - axis.width);
            }
            *stored = axis.write();
        }
    }

    #[inline(always)]
    fn move_links(&mut self, map: &mut Map<'_, T>, table: &Table<'_, T>, push: &Row<T>, rate: T) {
        let scores = self
            .scores
            .iter()
            .zip(&*table.sphere)
            .zip(&mut *self.changes);
        for (index, (links, (([location, ..], stretch), [offset, growth]))) in
            linalg::rows_mut(map.curves).zip(scores).enumerate()
        {
            let (level, stretch) = (total(location), product(stretch, push));
            for (link, (axis, feature)) in head_mut(links, index)
                .iter_mut()
                .zip(map.axes.iter().zip(&*table.features))
            {
                if is_linked(link) {
                    let (width, [bend, tilt]) = (Axis::read(axis).width, link);
                    let per_square = T::ONE / (width * width);
                    // By the square less its mean, so that bending a coordinate does not move it.
                    let more_bend =
                        rate * (dot(&product(location, feature), feature) * per_square - level);
                    *offset -= more_bend;
                    *bend = (*bend + more_bend * per_square) / *growth;
                    *tilt += rate * dot(&stretch, feature) * per_square;
                }
            }
        }
    }

    /// `centre += factor offsets`, and `factor *= growths + rate Σ location whitenedᵀ` below the
    /// diagonal. A running sum along each row makes that product O(d²).
    #[inline(always)]
    fn move_factor(&self, map: &mut Map<'_, T>, table: &Table<'_, T>, rate: T) {
        for (stored, row) in map.axes.iter_mut().zip(linalg::rows_mut(map.factor)) {
            let (mut later, mut offset) = ([T::ZERO; BATCH], T::ZERO);
            let columns = self.scores.iter().zip(&*self.changes).zip(&*table.whitened);
            for (entry, (([location, ..], &[moved, growth]), whitened)) in
                row.iter_mut().zip(columns).rev()
            {
                let old = *entry;
                *entry = old * growth + rate * dot(&later, whitened);
                add_scaled(&mut later, old, location);
                offset += old * moved;
            }
            Axis::update(stored, |axis| axis.centre += offset);
        }
    }
}

/// The step of each parameter that has a score, and zero for the rest.
#[inline(always)]
fn changes<T: Real, const N: usize>(scores: &[Row<T>], rates: [T; N], push: &Row<T>) -> [T; N] {
    let mut changes = [T::ZERO; N];
    for ((change, score), &rate) in changes.iter_mut().zip(scores).zip(&rates) {
        *change = rate * dot(push, score);
    }
    changes
}

#[inline(always)]
fn square<T: Real>(row: &Row<T>, group: usize) -> Lanes<T, LANES> {
    load(row, group) * load(row, group)
}

#[cold]
#[inline(never)]
fn clear<T: Real>(rows: &mut [Row<T>], column: usize) {
    for row in rows {
        store(row, column, Lanes([T::ZERO]));
    }
}
