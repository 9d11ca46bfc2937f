//! The most recent simulations, accepted or not.

use super::metric::Metric;
use super::pool::{Layout, Row, fill};
use crate::Real;
use crate::numbers::memory::{head, row_mut, rows};

/// How many numbers [`Abc::with_table`](super::Abc::with_table) must be lent to keep `rows`
/// simulations. Refinement gains little beyond 50,000 rows.
pub const fn table_len(rows: usize, parameters: usize, summaries: usize) -> usize {
    let width = Layout {
        free: parameters,
        summaries,
    }
    .width();
    rows.saturating_mul(width)
        .saturating_add(Metric::<f32>::learning_len(parameters, summaries))
}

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

    /// Adds a row in place of the oldest, and returns it.
    pub fn push(&mut self, values: impl IntoIterator<Item = T>) -> Row<'_, T> {
        let row = row_mut(self.values, self.layout.width(), self.next);
        fill(row, values);
        self.len = self.len.max(self.next + 1);
        self.next = if self.next + 1 < self.capacity {
            self.next + 1
        } else {
            0
        };
        self.layout.row(row)
    }

    /// The rows in use, in the order of storage.
    pub fn used(&self) -> &[T] {
        head(self.values, self.len * self.layout.width())
    }

    /// The rows, newest first.
    pub fn recent(&self) -> impl Iterator<Item = Row<'_, T>> + Clone {
        let width = self.layout.width();
        let (newer, older) = self
            .used()
            .split_at_checked(self.next * width)
            .unwrap_or_default();
        rows(newer, width)
            .rev()
            .chain(rows(older, width).rev())
            .map(|values| self.layout.row(values))
    }
}
