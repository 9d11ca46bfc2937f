//! A point that a chain holds, with everything that was computed for it.

use super::table::{Table, cell, gather};
use crate::Real;
use crate::numbers::memory::{copy, take};

pub struct Site<'a, T> {
    /// In the user's coordinates.
    pub point: &'a mut [T],
    /// The first d coordinates on the sphere.
    pub sphere: &'a mut [T],
    /// The last coordinate on the sphere.
    pub height: &'a mut T,
    pub ln_density: &'a mut T,
    pub ln_weight: &'a mut T,
}

impl<'a, T: Real> Site<'a, T> {
    pub const fn len(dim: usize) -> usize {
        2 * dim + 3
    }

    #[inline(always)]
    pub fn new(memory: &'a mut [T]) -> Option<Self> {
        let ([height, ln_density, ln_weight], mut rest) = memory.split_first_chunk_mut()?;
        let dim = rest.len() / 2;
        Some(Self {
            point: take(&mut rest, dim),
            sphere: rest,
            height,
            ln_density,
            ln_weight,
        })
    }

    /// The log weight of the site that `memory` holds.
    pub fn ln_weight_in(memory: &[T]) -> T {
        memory
            .first_chunk()
            .map_or(T::NAN, |&[_, _, ln_weight]| ln_weight)
    }

    /// Moves to one of the table's candidates.
    #[inline(always)]
    pub fn adopt(&mut self, table: &Table<'_, T>, column: usize) {
        gather(table.points, column, self.point);
        gather(table.sphere, column, self.sphere);
        *self.height = cell(table.height, column);
        *self.ln_density = cell(table.ln_density, column);
        *self.ln_weight = table.ln_weight(column);
    }

    pub fn copy_from(&mut self, other: &Site<'_, T>) {
        copy(self.point, other.point);
        copy(self.sphere, other.sphere);
        *self.height = *other.height;
        *self.ln_density = *other.ln_density;
        *self.ln_weight = *other.ln_weight;
    }
}
