//! Particles in lent memory.

use crate::Real;
use crate::numbers::memory::{head, head_mut, row, row_mut, rows, take};
use crate::psis::effective_size;

/// The layout of a simulation's row: its distance, its position and its summaries.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub free: usize,
    pub summaries: usize,
}

/// One simulation.
#[derive(Clone, Copy)]
pub(super) struct Row<'a, T> {
    pub distance: T,
    pub position: &'a [T],
    pub summaries: &'a [T],
}

impl Layout {
    pub const fn width(self) -> usize {
        1 + self.free + self.summaries
    }

    pub fn row<T: Real>(self, values: &[T]) -> Row<'_, T> {
        let (&distance, rest) = values.split_first().unwrap_or((&T::NAN, &[]));
        let (position, summaries) = rest.split_at_checked(self.free).unwrap_or_default();
        Row {
            distance,
            position,
            summaries,
        }
    }
}

impl<'a, T: Real> Row<'a, T> {
    pub fn values(self) -> impl Iterator<Item = T> + 'a {
        core::iter::once(self.distance).chain(self.position.iter().chain(self.summaries).copied())
    }
}

/// A list of weighted simulations.
pub(super) struct Pool<'m, T> {
    pub layout: Layout,
    pub len: usize,
    weights: &'m mut [T],
    values: &'m mut [T],
}

impl<'m, T: Real> Pool<'m, T> {
    pub const fn memory_len(capacity: usize, free: usize, summaries: usize) -> usize {
        capacity * (1 + Layout { free, summaries }.width())
    }

    pub fn new(capacity: usize, layout: Layout, memory: &mut &'m mut [T]) -> Self {
        Self {
            layout,
            len: 0,
            weights: take(memory, capacity),
            values: take(memory, capacity * layout.width()),
        }
    }

    /// Adds a row, for the caller to fill. It is empty if there is no room.
    pub fn push(&mut self, weight: T) -> &mut [T] {
        let Some(slot) = self.weights.get_mut(self.len) else {
            return &mut [];
        };
        *slot = weight;
        self.len += 1;
        row_mut(self.values, self.layout.width(), self.len - 1)
    }

    pub fn weights(&self) -> &[T] {
        head(self.weights, self.len)
    }

    pub fn weights_mut(&mut self) -> &mut [T] {
        head_mut(self.weights, self.len)
    }

    pub fn values(&self) -> &[T] {
        head(self.values, self.len * self.layout.width())
    }

    pub fn values_mut(&mut self) -> &mut [T] {
        head_mut(self.values, self.len * self.layout.width())
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_, T>> + Clone {
        rows(self.values(), self.layout.width()).map(|values| self.layout.row(values))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (T, Row<'_, T>)> + Clone {
        self.weights().iter().copied().zip(self.rows())
    }

    pub fn get(&self, index: usize) -> Option<(T, Row<'_, T>)> {
        let weight = *self.weights().get(index)?;
        Some((
            weight,
            self.layout
                .row(row(self.values, self.layout.width(), index)),
        ))
    }

    pub fn positions(&self) -> impl Iterator<Item = (T, &[T])> + Clone {
        self.iter().map(|(weight, row)| (weight, row.position))
    }

    pub fn ess(&self) -> T {
        effective_size(self.weights().iter().copied())
    }

    /// The largest distance under `bound`.
    pub fn largest_distance_below(&self, bound: T) -> Option<T> {
        self.rows()
            .map(|row| row.distance)
            .filter(|&distance| distance < bound)
            .reduce(T::at_least)
    }

    /// The rows from `first` on.
    pub fn unweighed(&mut self, first: usize) -> Unweighed<'_, T> {
        let (layout, len) = (self.layout, self.len);
        Unweighed {
            layout,
            weights: self.weights.get_mut(first..len).unwrap_or_default(),
            values: self
                .values
                .get(first * layout.width()..len * layout.width())
                .unwrap_or_default(),
        }
    }
}

/// Accepted particles that still need [`Round::weigh`](super::Round::weigh), in any order.
pub struct Unweighed<'a, T> {
    layout: Layout,
    pub(super) weights: &'a mut [T],
    values: &'a [T],
}

impl<'a, T: Real> Unweighed<'a, T> {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.weights.is_empty()
    }

    /// Splits them into groups of `size`, to share among workers or to spread over time.
    pub fn chunks(self, size: usize) -> impl Iterator<Item = Self> {
        let (layout, size) = (self.layout, size.min(self.len()).max(1));
        let values = self.values.chunks((size * layout.width()).max(1));
        self.weights
            .chunks_mut(size)
            .zip(values)
            .map(move |(weights, values)| Self {
                layout,
                weights,
                values,
            })
    }

    pub(super) fn positions(&self) -> impl Iterator<Item = &'a [T]> + use<'a, T> {
        let layout = self.layout;
        rows(self.values, layout.width()).map(move |values| layout.row(values).position)
    }
}

/// Draws `count` evenly spaced picks from weights that sum to 1, and says how many fall on each.
pub(super) fn systematic<T: Real>(
    weights: &[T],
    count: usize,
    offset: T,
) -> impl Iterator<Item = usize> + Clone {
    let last = weights.iter().rposition(|&weight| weight > T::ZERO);
    weights
        .iter()
        .enumerate()
        .scan((T::ZERO, 0), move |(passed, made), (index, &weight)| {
            *passed += weight;
            // Rounding must not cost the last picks.
            let due = (*passed * T::from_usize(count) + offset)
                .to_usize()
                .min(count);
            let due = if Some(index) >= last { count } else { due };
            Some(due - core::mem::replace(made, due))
        })
}
