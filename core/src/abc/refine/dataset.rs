//! The stored simulations, on scales where linear experts suit them.

use crate::abc::metric::{soft_clip, spread};
use crate::abc::pool::{Pool, Row};
use crate::abc::table::Table;
use crate::linalg::{self, triangle_len};
use crate::math::{floor, ln, sqrt};
use crate::numbers::memory::{copy, head, head_mut, rows, rows_mut, take};
use crate::{Real, Stream, simd};

/// How many values a spread is taken from.
const SAMPLE: usize = 512;

/// Positions in units of the population's spread, within a ball that holds it with room to spare.
#[derive(Clone, Copy)]
pub(super) struct Frame<'m, T> {
    pub mean: &'m [T],
    pub factor: &'m [T],
    pub squared_radius: T,
}

impl<'m, T: Real> Frame<'m, T> {
    pub const fn memory_len(free: usize) -> usize {
        free + triangle_len(free)
    }

    /// Takes its numbers off `memory`, and needs room for a position after them.
    pub fn around(population: &Pool<'_, T>, memory: &mut &'m mut [T]) -> Option<Self> {
        let free = population.layout.free;
        let (mean, factor) = (take(memory, free), take(memory, triangle_len(free)));
        let scratch = memory.get_mut(..free)?;
        linalg::moments(population.positions(), mean, factor, scratch);
        linalg::cholesky(factor).then_some(())?;
        let mut frame = Self {
            mean,
            factor,
            squared_radius: T::ZERO,
        };
        let farthest = population
            .rows()
            .map(|row| frame.whiten(row.position, scratch))
            .fold(T::ZERO, T::at_least);
        frame.squared_radius = farthest * T::of(2.0);
        Some(frame)
    }

    /// Writes a position in this frame, and returns its squared length.
    pub fn whiten(&self, position: &[T], white: &mut [T]) -> T {
        let white = head_mut(white, self.mean.len());
        linalg::subtract(position, self.mean, white);
        linalg::solve(self.factor, white);
        linalg::dot(white, white)
    }
}

/// What a [`Dataset`] is made from.
pub(super) struct Source<'a, T> {
    pub table: &'a Table<'a, T>,
    pub frame: Frame<'a, T>,
    pub observed: &'a [T],
    pub rng: Stream,
}

/// Rows of a whitened position and then the summaries.
pub(super) struct Dataset<'m, T> {
    pub free: usize,
    pub width: usize,
    len: usize,
    source: Source<'m, T>,
    values: &'m mut [T],
    scratch: &'m mut [T],
}

impl<'m, T: Real> Dataset<'m, T> {
    pub const fn memory_len(rows: usize, free: usize, summaries: usize) -> usize {
        rows.saturating_mul(free + summaries).saturating_add(SAMPLE)
    }

    pub fn new(source: Source<'m, T>, mut memory: &'m mut [T]) -> Self {
        let free = source.table.layout.free;
        let mut dataset = Self {
            free,
            width: free + source.observed.len(),
            len: 0,
            source,
            scratch: take(&mut memory, SAMPLE),
            values: memory,
        };
        dataset.reload();
        dataset
    }

    /// Takes the rows inside the frame, with summaries of unit spread that are zero where observed.
    /// Choosing by position leaves the likelihood as it is, where choosing by distance would not.
    pub fn reload(&mut self) {
        let Source {
            table,
            frame,
            observed,
            ..
        } = self.source;
        let (mut stored, mut rng) = (table.rows(), self.source.rng.clone());
        self.len = 0;
        for slot in rows_mut(self.values, self.width) {
            let is_inside =
                |row: &Row<'_, T>| frame.whiten(row.position, slot) <= frame.squared_radius;
            let Some(row) = stored.find(is_inside) else {
                break;
            };
            copy(slot.get_mut(self.free..).unwrap_or_default(), row.summaries);
            self.len += 1;
        }
        for (column, &observed) in (self.free..self.width).zip(observed) {
            self.steady(column, observed, &mut rng);
        }
    }

    /// Tames the summaries' outliers. Returns the mean log Jacobian of that change.
    pub fn clip(&mut self) -> T {
        let free = self.free;
        self.change(|row| {
            let summaries = row.get_mut(free..).unwrap_or_default();
            simd::run(
                #[inline(always)]
                || {
                    let stretch = summaries.iter().map(|&x| T::ONE + x * x / T::of(9.0));
                    let ln_stretch = ln(stretch.fold(T::ONE, T::mul).at_most(T::MAX));
                    for summary in summaries {
                        *summary = soft_clip(*summary);
                    }
                    T::of(-0.5) * ln_stretch
                },
            )
        })
    }

    /// Lets `change` rewrite each row, and returns the mean of its results.
    pub fn change(&mut self, change: impl Fn(&mut [T]) -> T) -> T {
        let results = rows_mut(self.values, self.width).take(self.len).map(change);
        results.sum::<T>() / T::from_usize(self.len)
    }

    /// Gives back the room that the rows took.
    pub fn into_memory(self) -> &'m mut [T] {
        self.values
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        rows(head(self.values, self.len * self.width), self.width)
    }

    fn column(&self, column: usize) -> impl Iterator<Item = T> + Clone {
        self.rows().filter_map(move |row| row.get(column).copied())
    }

    fn map(&mut self, column: usize, mut f: impl FnMut(T) -> T) {
        for value in rows_mut(self.values, self.width)
            .take(self.len)
            .filter_map(|row| row.get_mut(column))
        {
            *value = f(*value);
        }
    }

    /// Steadies a summary's variance, as suits counts or positive amounts, and makes its spread 1.
    fn steady(&mut self, column: usize, observed: T, rng: &mut Stream) {
        let all = |holds: fn(T) -> bool| self.column(column).chain([observed]).all(holds);
        if all(|x| floor(x) == x) {
            // Spreading each count over its unit interval gives it a density.
            let root = |x: T| if x < T::ZERO { -sqrt(-x) } else { sqrt(x) };
            self.map(column, |x| {
                root(x + rng.unit()) - root(observed + T::of(0.5))
            });
        } else if all(|x| x > T::ZERO) {
            self.map(column, |x| ln(x / observed));
        } else {
            self.map(column, |x| x - observed);
        }
        let scratch = core::mem::take(&mut self.scratch);
        let sample = self
            .column(column)
            .step_by(self.len.div_ceil(SAMPLE).max(1));
        let gain = T::ONE / spread(sample, scratch).unwrap_or(T::ONE);
        self.scratch = scratch;
        self.map(column, |x| x * gain);
    }
}
