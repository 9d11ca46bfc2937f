//! Drawing a batch of candidates.

use super::Steps;
use super::map::{Bounds, Map};
use super::table::{BATCH, Table, cell, load, norm_squared, store};
use crate::{Key, LANES, Lanes, Real, Streams, linalg, simd};

/// Where candidates come from. Each of these is symmetric.
#[derive(Clone, Copy)]
pub enum Proposal<'a, T> {
    /// What the table already holds.
    Given,
    /// Anywhere on the sphere.
    Uniform,
    /// The same, but for a given point in the first column.
    Retaining { sphere: &'a [T], height: T },
    /// A normal step in the tangent plane, pulled back onto the sphere.
    ///
    /// With `keeps_direction` only its height is taken, so the point moves along its meridian.
    Tangent {
        sphere: &'a [T],
        height: T,
        step: T,
        keeps_direction: bool,
    },
    /// A step in flat space.
    Flat {
        from: &'a [T],
        step: T,
        steps: Steps,
    },
}

impl<T: Real> Proposal<'_, T> {
    /// Fills the first `len` columns of the table from streams `0..len` of `key`.
    ///
    /// A candidate that is out of range gets no weight, and shows the user `stand_in` instead.
    pub fn fill(
        self,
        len: usize,
        key: Key,
        map: &Map<'_, T>,
        bounds: &Bounds<'_, T>,
        stand_in: &[T],
        table: &mut Table<'_, T>,
    ) {
        if len == 1 || LANES == 1 {
            for column in 0..len {
                self.fill_group::<1>(key, map, bounds, table, column);
            }
        } else {
            simd::run(
                #[inline(always)]
                || self.fill_group::<BATCH>(key, map, bounds, table, 0),
            );
        }
        *table.ln_density = [T::NAN; BATCH];
        for column in 0..len {
            if !cell(table.ln_jacobian, column).is_finite() {
                table.set_point(column, stand_in);
            }
        }
    }

    #[inline(always)]
    fn fill_group<const L: usize>(
        self,
        key: Key,
        map: &Map<'_, T>,
        bounds: &Bounds<'_, T>,
        table: &mut Table<'_, T>,
        group: usize,
    ) {
        if !matches!(self, Self::Given) {
            self.draw::<L>(key, table, group);
        }
        map.apply::<L>(bounds, table, group);
    }

    #[inline(always)]
    fn draw<const L: usize>(self, key: Key, table: &mut Table<'_, T>, group: usize) {
        let mut streams = Streams::<L>::new(key, (group * L) as u64);
        store(table.ln_chance, group, streams.unit().ln());
        let mut last = Lanes::ZERO;
        // The normal after the table's d rows belongs to the height.
        let mut rows = table.sphere.iter_mut();
        'normals: loop {
            for normal in streams.normal_pair::<T>() {
                let Some(row) = rows.next() else {
                    last += normal;
                    break 'normals;
                };
                store(row, group, normal);
            }
        }
        match self {
            Self::Given | Self::Uniform => normalise(table, last, group),
            Self::Retaining { sphere, height } => {
                if group == 0 {
                    last.set(0, height);
                    for (row, &value) in table.sphere.iter_mut().zip(sphere) {
                        store(row, 0, Lanes([value]));
                    }
                }
                normalise(table, last, group);
            }
            Self::Tangent {
                sphere,
                height,
                step,
                keeps_direction,
            } => {
                let mut along = last * height;
                for (row, &from) in table.sphere.iter().zip(sphere) {
                    along += load(row, group) * from;
                }
                let kept = -along * step + T::ONE;
                for (row, &from) in table.sphere.iter_mut().zip(sphere) {
                    store(row, group, kept * from + load(row, group) * step);
                }
                if keeps_direction {
                    let ratio = (norm_squared::<T, L>(table.sphere, group)
                        * (T::ONE / linalg::dot(sphere, sphere)))
                    .sqrt();
                    for (row, &from) in table.sphere.iter_mut().zip(sphere) {
                        store(row, group, ratio * from);
                    }
                }
                normalise(table, kept * height + last * step, group);
            }
            Self::Flat { from, step, steps } => {
                let step = match steps {
                    Steps::Normal => Lanes::splat(step),
                    Steps::Cauchy => Lanes::splat(step) / last.abs(),
                };
                for (row, &from) in table.sphere.iter_mut().zip(from) {
                    store(row, group, load(row, group) * step + from);
                }
            }
        }
    }
}

/// Scales the table's vectors, together with their heights, onto the unit sphere.
#[inline(always)]
fn normalise<T: Real, const L: usize>(table: &mut Table<'_, T>, height: Lanes<T, L>, group: usize) {
    let factor =
        Lanes::splat(T::ONE) / (norm_squared(table.sphere, group) + height * height).sqrt();
    for row in &mut *table.sphere {
        store(row, group, load(row, group) * factor);
    }
    store(table.height, group, height * factor);
}
