//! The candidates of one batch: a column for each, and a row for each of their quantities.

use crate::numbers::memory::take;
use crate::{Lanes, Real};

/// The most points that a chain asks for at once. It is the same on every target, as results are.
pub const BATCH: usize = 16;

/// One quantity of every candidate.
pub type Row<T> = [T; BATCH];

pub struct Table<'m, T> {
    /// The first d coordinates on the sphere.
    pub sphere: &'m mut [Row<T>],
    /// The point just before the map's linear layer.
    pub whitened: &'m mut [Row<T>],
    /// What the map's later coordinates see of each earlier one.
    pub features: &'m mut [Row<T>],
    /// The point in the user's coordinates.
    pub points: &'m mut [Row<T>],
    /// The last coordinate on the sphere.
    pub height: &'m mut Row<T>,
    /// Minus infinity for a candidate that has left the range of floats.
    pub ln_jacobian: &'m mut Row<T>,
    pub ln_density: &'m mut Row<T>,
    /// The logarithm of a uniform draw, to hold against the acceptance ratio.
    pub ln_chance: &'m mut Row<T>,
}

impl<'m, T: Real> Table<'m, T> {
    pub const fn len(dim: usize) -> usize {
        (4 * dim + 4) * BATCH
    }

    pub fn new(dim: usize, memory: &mut &'m mut [T]) -> Option<Self> {
        let [height, ln_jacobian, ln_density, ln_chance] = records(memory, 4) else {
            return None;
        };
        Some(Self {
            sphere: records(memory, dim),
            whitened: records(memory, dim),
            features: records(memory, dim),
            points: records(memory, dim),
            height,
            ln_jacobian,
            ln_density,
            ln_chance,
        })
    }

    /// A candidate's log weight. Whatever is not finite counts as no density at all.
    #[inline(always)]
    pub fn ln_weight(&self, column: usize) -> T {
        let ln_weight = cell(self.ln_density, column) + cell(self.ln_jacobian, column);
        if ln_weight.is_finite() {
            ln_weight
        } else {
            -T::INFINITY
        }
    }

    /// Copies a point into a column.
    pub fn set_point(&mut self, column: usize, point: &[T]) {
        for (row, &value) in self.points.iter_mut().zip(point) {
            store(row, column, Lanes([value]));
        }
    }
}

/// Takes `count` records of `N` numbers off the front of `memory`.
pub fn records<'m, T, const N: usize>(memory: &mut &'m mut [T], count: usize) -> &'m mut [[T; N]] {
    take(memory, count * N).as_chunks_mut().0
}

/// Columns `L group..L (group + 1)` of a row.
#[inline(always)]
pub fn load<T: Real, const L: usize>(row: &Row<T>, group: usize) -> Lanes<T, L> {
    // The remainder lets the compiler drop the bounds check.
    row.as_chunks()
        .0
        .get(group % (BATCH / L))
        .map_or(Lanes::ZERO, |&lanes| Lanes(lanes))
}

/// The inverse of [`load`].
#[inline(always)]
pub fn store<T: Real, const L: usize>(row: &mut Row<T>, group: usize, lanes: Lanes<T, L>) {
    if let Some(slot) = row.as_chunks_mut().0.get_mut(group % (BATCH / L)) {
        *slot = lanes.0;
    }
}

/// [`load`] from each row.
#[inline(always)]
pub fn column_group<T: Real, const L: usize>(
    rows: &[Row<T>],
    group: usize,
) -> impl Iterator<Item = Lanes<T, L>> {
    rows.iter().map(
        #[inline(always)]
        move |row| load(row, group),
    )
}

/// One candidate's entry.
#[inline(always)]
pub fn cell<T: Real>(row: &Row<T>, column: usize) -> T {
    load::<T, 1>(row, column).get(0)
}

/// Copies one candidate's entries out of `rows`.
#[inline(always)]
pub fn gather<T: Real>(rows: &[Row<T>], column: usize, values: &mut [T]) {
    for (value, row) in values.iter_mut().zip(rows) {
        *value = cell(row, column);
    }
}

/// Each candidate's sum of squares over `rows`.
#[inline(always)]
pub fn norm_squared<T: Real, const L: usize>(rows: &[Row<T>], group: usize) -> Lanes<T, L> {
    let mut sum = Lanes::ZERO;
    for row in rows {
        let value = load(row, group);
        sum += value * value;
    }
    sum
}
