//! Figures that need no stored draws.

use crate::numbers::memory::{copy, take};
use crate::{Error, Real, linalg};

/// The mean, covariance and mean squared jump of a stream of draws, by Welford's updates.
///
/// ```
/// use agnesi::diagnostics::Running;
///
/// let mut memory = [0.0; Running::<f32>::memory_len(2)];
/// let mut running = Running::new(2, &mut memory)?;
/// for draw in [[0.0f32, 0.0], [3.0, 4.0], [3.0, 2.0]] {
///     running.push(&draw);
/// }
/// assert_eq!(running.mean(), [2.0, 2.0]);
/// assert_eq!(running.covariance(0, 1), 3.0);
/// assert_eq!(running.mean_squared_jump(), 14.5);
/// # Ok::<(), agnesi::Error>(())
/// ```
#[derive(Debug)]
pub struct Running<'m, T> {
    count: u64,
    squared_jumps: T,
    mean: &'m mut [T],
    last: &'m mut [T],
    /// Sums of products of deviations, as a triangle.
    scatter: &'m mut [T],
}

impl<'m, T: Real> Running<'m, T> {
    /// How many numbers draws of `dim` parameters need.
    pub const fn memory_len(dim: usize) -> usize {
        2 * dim + linalg::triangle_len(dim)
    }

    /// No draws yet.
    pub fn new(dim: usize, mut memory: &'m mut [T]) -> Result<Self, Error> {
        let (given, needed) = (memory.len(), Self::memory_len(dim));
        if given < needed {
            return Err(Error::Memory { given, needed });
        }
        let memory = &mut take(&mut memory, needed);
        memory.fill(T::ZERO);
        Ok(Self {
            count: 0,
            squared_jumps: T::ZERO,
            mean: take(memory, dim),
            last: take(memory, dim),
            scatter: take(memory, linalg::triangle_len(dim)),
        })
    }

    /// Takes in a draw, in O(d²). In `f32`, draws after the first million or so count for too little.
    pub fn push(&mut self, draw: &[T]) {
        if self.count > 0 {
            linalg::add_scaled(self.last, -T::ONE, draw);
            self.squared_jumps += linalg::dot(self.last, self.last);
        }
        self.count += 1;
        let share = T::ONE / T::from_u64(self.count);
        let deviation = &mut *self.last;
        linalg::subtract(draw, self.mean, deviation);
        linalg::add_outer(self.scatter, T::ONE - share, deviation);
        linalg::add_scaled(self.mean, share, deviation);
        copy(self.last, draw);
    }

    /// The number of draws.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// The mean of each parameter.
    pub fn mean(&self) -> &[T] {
        self.mean
    }

    /// The sample covariance of two parameters. NaN if there is no such pair, or under two draws.
    pub fn covariance(&self, a: usize, b: usize) -> T {
        let row = linalg::rows(self.scatter).nth(a.max(b));
        row.and_then(|row| row.get(a.min(b)))
            .map_or(T::NAN, |&sum| sum / self.steps())
    }

    /// The mean squared distance from each draw to the next.
    pub fn mean_squared_jump(&self) -> T {
        self.squared_jumps / self.steps()
    }

    fn steps(&self) -> T {
        T::from_u64(self.count.saturating_sub(1))
    }
}
