//! The stored simulations, on scales where linear experts suit them.

use crate::abc::metric::{soft_clip, spread};
use crate::abc::pool::Pool;
use crate::abc::table::Table;
use crate::linalg::{self, triangle_len};
use crate::math::{floor, ln, sqrt};
use crate::numbers::memory::{copy, head_mut, rows, rows_mut, take};
use crate::{Real, Stream};

/// How many values a spread is taken from.
const SAMPLE: usize = 512;

/// Positions in units of the population's spread, within a ball that holds it with room to spare.
pub(super) struct Frame<'m, T> {
    pub mean: &'m [T],
    pub factor: &'m [T],
    pub squared_radius: T,
}

impl<'m, T: Real> Frame<'m, T> {
    fn around(population: &Pool<'_, T>, memory: &mut &'m mut [T]) -> Option<Self> {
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

/// Rows of a whitened position and then the summaries, scaled so that the observed ones are zero.
pub(super) struct Dataset<'m, T> {
    pub free: usize,
    pub width: usize,
    values: &'m mut [T],
}

impl<'m, T: Real> Dataset<'m, T> {
    pub const fn memory_len(rows: usize, free: usize, summaries: usize) -> usize {
        rows.saturating_mul(free + summaries)
            .saturating_add(free + triangle_len(free) + SAMPLE)
    }

    /// Takes the rows inside the frame. Choosing by position leaves the likelihood as it is, where
    /// choosing by distance would distort it.
    pub fn new(
        table: &Table<'_, T>,
        population: &Pool<'_, T>,
        observed: &[T],
        mut rng: Stream,
        mut memory: &'m mut [T],
    ) -> Option<(Frame<'m, T>, Self)> {
        let frame = Frame::around(population, &mut memory)?;
        let scratch = take(&mut memory, SAMPLE);
        let (free, width) = (table.layout.free, table.layout.free + observed.len());
        let (mut stored, mut len) = (table.rows(), 0);
        for slot in rows_mut(memory, width) {
            let Some(row) =
                stored.find(|row| frame.whiten(row.position, slot) <= frame.squared_radius)
            else {
                break;
            };
            copy(slot.get_mut(free..)?, row.summaries);
            len += 1;
        }
        let mut dataset = Self {
            free,
            width,
            values: head_mut(memory, len * width),
        };
        for (column, &observed) in (free..width).zip(observed) {
            dataset.transform(column, observed, &mut rng, scratch);
        }
        Some((frame, dataset))
    }

    pub fn len(&self) -> usize {
        self.rows().len()
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        rows(self.values, self.width)
    }

    fn column(&self, column: usize) -> impl Iterator<Item = T> + Clone {
        self.rows().filter_map(move |row| row.get(column).copied())
    }

    fn map(&mut self, column: usize, mut f: impl FnMut(T) -> T) {
        for value in rows_mut(self.values, self.width).filter_map(|row| row.get_mut(column)) {
            *value = f(*value);
        }
    }

    /// Steadies a summary's variance, as suits counts or positive amounts, then tames its outliers.
    fn transform(&mut self, column: usize, observed: T, rng: &mut Stream, scratch: &mut [T]) {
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
        let sample = self
            .column(column)
            .step_by(self.len().div_ceil(SAMPLE).max(1));
        let spread = spread(sample, scratch).unwrap_or(T::ONE);
        self.map(column, |x| soft_clip(x / spread));
    }
}
