//! The most recent simulations, accepted or not.

use super::pool::{Layout, Row};
use crate::Real;
use crate::numbers::memory::{head, head_mut, row_mut, rows};

/// A ring of rows. It has no room unless the caller lends some.
pub(super) struct Table<'m, T> {
    pub layout: Layout,
    pub capacity: usize,
    pub len: usize,
    /// The row to write next.
    pub next: usize,
    pub values: &'m mut [T],
}

impl<'m, T: Real> Table<'m, T> {
    pub fn new(layout: Layout, values: &'m mut [T]) -> Self {
        Self {
            layout,
            capacity: values.len() / layout.width().max(1),
            len: 0,
            next: 0,
            values,
        }
    }

    /// Adds a row in place of the oldest, for the caller to fill.
    pub fn push(&mut self) -> &mut [T] {
        let row = row_mut(self.values, self.layout.width(), self.next);
        self.len = self.len.max(self.next + 1);
        self.next = if self.next + 1 < self.capacity {
            self.next + 1
        } else {
            0
        };
        row
    }

    /// The rows in use, in the order of storage.
    pub fn used(&self) -> &[T] {
        head(self.values, self.len * self.layout.width())
    }

    pub fn used_mut(&mut self) -> &mut [T] {
        head_mut(self.values, self.len * self.layout.width())
    }

    /// The rows, in the order of storage.
    pub fn rows(&self) -> impl Iterator<Item = Row<'_, T>> + Clone {
        rows(self.used(), self.layout.width()).map(|values| self.layout.row(values))
    }
}
