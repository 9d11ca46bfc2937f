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

use super::stage::Aim;
use crate::mcmc::map::{Axis, LEAST_TAIL, Map, Projection, Radial, Shape, flare, is_linked};
use crate::mcmc::table::{BATCH, Row, Table, norm_squared, records};
use crate::numbers::memory::head;
use crate::{Lanes, Real, linalg, math, simd};

pub type All<T> = Lanes<T, BATCH>;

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

    /// Moves the map by each candidate's `push`, in O(d²) for each. Spoils the table's inner rows.
    pub fn step(&mut self, map: &mut Map<'_, T>, table: &mut Table<'_, T>, push: All<T>, aim: Aim) {
        let Projection::Learnt(radial) = map.form.projection else {
            return;
        };
        let rates = Rates::new(map, radial, aim != Aim::Seek);
        let mut shared = [[T::ZERO; BATCH]; 4];
        simd::run(
            #[inline(always)]
            || self.score(map, table, radial, aim, &mut shared),
        );
        simd::run(
            #[inline(always)]
            || {
                let length = self.length(map, table, &shared, &rates);
                let mut push = push / length.at_least(Lanes::splat(T::ONE));
                if !total(length).is_finite() {
                    let inner = table
                        .sphere
                        .iter_mut()
                        .chain(&mut *table.whitened)
                        .chain(&mut *table.features);
                    let scores = self.scores.as_flattened_mut().iter_mut().chain(&mut shared);
                    silence(inner.chain(scores).chain([&mut push.0]), length);
                }
                let [ln_size, ln_spread, skew, tail] = changes(&shared, rates.shared, push);
                self.move_own(map, table, push, ln_size, &rates);
                if map.form.shape == Shape::Curved {
                    self.move_links(map, table, push, rates.link);
                }
                self.move_factor(map, table, push * rates.pair);
                map.form.projection = Projection::Learnt(Radial {
                    spread: radial.spread * math::exp(ln_spread),
                    warp: radial
                        .warp
                        .nudged(skew, tail, T::of(Radial::<T>::LEAST_TAIL)),
                });
            },
        );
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
    ) {
        let radial = radial.scores(
            map.dim(),
            norm_squared(table.sphere, 0),
            Lanes(*table.height),
        );
        let mut size = All::ZERO;
        let coordinates = self
            .scores
            .iter_mut()
            .zip(&*map.axes)
            .zip(&mut *table.sphere);
        for (index, (([location, scale, skew, tail], axis), sphere)) in coordinates.enumerate() {
            let axis = Axis::read(axis);
            let (mut value, mut pull) =
                (Lanes(*sphere) * radial.gain, Lanes(*sphere) * radial.pull);
            if map.form.shape >= Shape::Skewed {
                let [flared, slope] = flare::apply(value);
                let warped = axis.warp.apply(flared);
                let scores = axis
                    .warp
                    .scores(flared, &warped, flare::pull(value, slope, pull));
                (value, pull) = (warped.value, scores.output);
                (*skew, *tail) = (scores.skew.0, scores.tail.0);
            }
            (*location, *scale) = ((-pull).0, (-(pull * value + T::ONE)).0);
            size += Lanes(*scale);
            if map.form.shape == Shape::Curved {
                let (linear, pivot) =
                    map.linear(index, &axis, table.whitened.iter().map(|&row| Lanes(row)));
                let curve = map.curve(
                    index,
                    &axis,
                    table.features.iter().map(|&row| Lanes(row)),
                    linear,
                    pivot,
                );
                let scores = curve.scores(-pull, Lanes(*scale));
                (*location, *sphere) = (scores.location.0, scores.stretch.0);
                // Probes have set such a curve more finely than these steps could keep it.
                if aim == Aim::Necks && map.has_neck(index) {
                    (*location, *sphere) = ([T::ZERO; BATCH], [T::ZERO; BATCH]);
                }
            }
        }
        *shared = [
            size.0,
            radial.spread.0,
            radial.warp.skew.0,
            radial.warp.tail.0,
        ];
    }

    /// The squared length of each candidate's score, with each parameter weighted by its rate.
    #[inline(always)]
    fn length(
        &self,
        map: &Map<'_, T>,
        table: &Table<'_, T>,
        shared: &[Row<T>; 4],
        rates: &Rates<T>,
    ) -> All<T> {
        let mut length = All::ZERO;
        for (score, &rate) in shared.iter().zip(&rates.shared) {
            length += square(score) * rate;
        }
        let mut earlier = All::ZERO;
        let inner = table
            .sphere
            .iter()
            .zip(&*table.whitened)
            .zip(linalg::rows(map.curves));
        for (index, (scores @ [location, ..], ((stretch, whitened), links))) in
            self.scores.iter().zip(inner).enumerate()
        {
            for (score, &rate) in scores.iter().zip(&rates.own).take(rates.in_use) {
                length += square(score) * rate;
            }
            length += square(location) * earlier * rates.pair;
            earlier += square(whitened);
            if map.form.shape != Shape::Curved {
                continue;
            }
            for (link, (axis, feature)) in links
                .iter()
                .zip(map.axes.iter().zip(&*table.features))
                .take(index)
            {
                if is_linked(link) {
                    let [line, bowl] = terms(feature, T::ONE / Axis::read(axis).width);
                    length += (square(location) * bowl * bowl + square(stretch) * line * line)
                        * rates.link;
                }
            }
        }
        length
    }

    /// Moves each coordinate's own parameters, but only notes the changes of location and scale.
    #[inline(always)]
    fn move_own(
        &mut self,
        map: &mut Map<'_, T>,
        table: &Table<'_, T>,
        push: All<T>,
        ln_size: T,
        rates: &Rates<T>,
    ) {
        let parts = map
            .axes
            .iter_mut()
            .zip(linalg::rows_mut(map.curves))
            .zip(&*table.features);
        for ((scores, change), ((stored, row), &feature)) in
            self.scores.iter().zip(&mut *self.changes).zip(parts)
        {
            let [offset, ln_scale, skew, tail] =
                changes(head(scores, rates.in_use), rates.own, push);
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
                let sizes = Lanes(feature)
                    .abs()
                    .at_most(Lanes::splat(T::of(4.0) * axis.width));
                axis.width +=
                    T::of(0.02) * (total(sizes) * T::of(1.25 / BATCH as f64) - axis.width);
            }
            *stored = axis.write();
        }
    }

    #[inline(always)]
    fn move_links(&mut self, map: &mut Map<'_, T>, table: &Table<'_, T>, push: All<T>, rate: T) {
        let scores = self
            .scores
            .iter()
            .zip(&*table.sphere)
            .zip(&mut *self.changes);
        for (index, (links, ((&[location, ..], &stretch), [offset, growth]))) in
            linalg::rows_mut(map.curves).zip(scores).enumerate()
        {
            let (location, stretch) = (Lanes(location) * push * rate, Lanes(stretch) * push * rate);
            for (link, (axis, feature)) in links
                .iter_mut()
                .zip(map.axes.iter().zip(&*table.features))
                .take(index)
            {
                if is_linked(link) {
                    let (per_width, [bend, tilt]) = (T::ONE / Axis::read(axis).width, link);
                    let [line, bowl] = terms(feature, per_width);
                    let more_bend = total(location * bowl);
                    *offset -= more_bend;
                    *bend = (*bend + more_bend * per_width * per_width) / *growth;
                    *tilt += total(stretch * line) * per_width;
                }
            }
        }
    }

    /// `centre += factor offsets`, and `factor *= growths + Σ push location whitenedᵀ` below the
    /// diagonal. A running sum along each row makes that product O(d²).
    #[inline(always)]
    fn move_factor(&mut self, map: &mut Map<'_, T>, table: &Table<'_, T>, push: All<T>) {
        for [location, ..] in &mut *self.scores {
            *location = (Lanes(*location) * push).0;
        }
        for (stored, row) in map.axes.iter_mut().zip(linalg::rows_mut(map.factor)) {
            let (mut later, mut offset) = (All::ZERO, T::ZERO);
            let columns = self.scores.iter().zip(&*self.changes).zip(&*table.whitened);
            for (entry, ((&[location, ..], &[moved, growth]), &whitened)) in
                row.iter_mut().zip(columns).rev()
            {
                let old = *entry;
                *entry = old * growth + total(later * Lanes(whitened));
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

/// The step of each parameter that has a score, and zero for the rest.
#[inline(always)]
fn changes<T: Real, const N: usize>(scores: &[Row<T>], rates: [T; N], push: All<T>) -> [T; N] {
    let mut changes = [T::ZERO; N];
    for ((change, &score), &rate) in changes.iter_mut().zip(scores).zip(&rates) {
        *change = rate * total(push * Lanes(score));
    }
    changes
}

/// A standardised feature, and its square less the mean, so that bending a coordinate does not move it.
#[inline(always)]
fn terms<T: Real>(feature: &Row<T>, per_width: T) -> [All<T>; 2] {
    let line = Lanes(*feature) * per_width;
    [line, line * line - T::ONE]
}

#[inline(always)]
fn square<T: Real>(row: &Row<T>) -> All<T> {
    Lanes(*row) * Lanes(*row)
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
