//! Everything of a chain's whose size depends on the dimension, apart from what learning needs.

use super::ladder::Ladder;
use super::map::{Bounds, Map};
use super::site::Site;
use super::table::{BATCH, Table};
use crate::numbers::memory::copy;
use crate::{Key, Real};

pub struct Space<'m, T> {
    pub map: Map<'m, T>,
    pub bounds: Bounds<'m, T>,
    pub table: Table<'m, T>,
    pub ladder: Ladder<'m, T>,
    /// The try that a local move has chosen so far. Between moves, scratch space.
    pub chosen: Site<'m, T>,
}

/// The streams of a batch's key that come after those of its columns.
#[derive(Clone, Copy)]
pub enum Purpose {
    Choice = BATCH as isize,
    Swaps,
    Location,
}

impl<T: Real> Space<'_, T> {
    /// Puts the first rung at a point, unless that has no weight.
    pub fn place(&mut self, point: &[T], ln_density: T, key: Key) -> Option<()> {
        let Self {
            map,
            bounds,
            ladder,
            chosen,
            table,
        } = self;
        copy(chosen.point, point);
        *chosen.ln_density = ln_density;
        map.locate(
            bounds,
            chosen,
            table.features.as_flattened_mut(),
            &mut key.stream(Purpose::Location as u64),
        );
        chosen.ln_weight.is_finite().then_some(())?;
        ladder.site(0)?.copy_from(chosen);
        Some(())
    }

    /// Finds the first rung on the sphere again, after the map has changed.
    pub fn relocate(&mut self, key: Key) -> Option<()> {
        let Self {
            map,
            bounds,
            ladder,
            chosen,
            ..
        } = self;
        let mut site = ladder.site(0)?;
        map.locate(
            bounds,
            &mut site,
            chosen.point,
            &mut key.stream(Purpose::Location as u64),
        );
        if !site.ln_weight.is_finite() {
            // It is out of the map's reach, so the first candidate with any weight takes over.
            *site.ln_weight = -T::MAX;
        }
        Some(())
    }
}
