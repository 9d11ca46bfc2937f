//! The density to sample, and the batches of points that it is asked about.

use super::table::{BATCH, Row, gather, store};
use crate::numbers::memory::head;
use crate::prior::Prior;
use crate::{Lanes, Point, Real};

/// A log density, up to a constant. Any closure from `&P` to a float is one.
pub trait Target<P: Point> {
    /// The log density at one point. NaN and both infinities count as no density.
    fn ln_density(&mut self, point: &P) -> P::Real;

    /// Answers a whole batch. Override this to work in lanes, or to spread the points over workers.
    #[inline]
    fn evaluate(&mut self, batch: &mut Batch<'_, P>) {
        for index in 0..batch.len() {
            let ln_density = self.ln_density(batch.point(index));
            batch.set(index, ln_density);
        }
    }
}

impl<P: Point, F: FnMut(&P) -> P::Real> Target<P> for F {
    #[inline]
    fn ln_density(&mut self, point: &P) -> P::Real {
        self(point)
    }
}

/// Between 1 and [`BATCH`] points whose densities may be evaluated in any order, or all at once.
pub struct Batch<'a, P: Point> {
    len: usize,
    points: &'a [Row<P::Real>],
    ln_density: &'a mut Row<P::Real>,
    scratch: &'a mut P,
}

#[expect(clippy::len_without_is_empty, reason = "a batch is never empty")]
impl<'a, P: Point> Batch<'a, P> {
    /// A batch of your own, such as one worker's share of a chain's: the first `len` columns of
    /// `rows`. The answers go to `ln_densities`, and `scratch` is any point.
    pub fn new(
        rows: &'a [[P::Real; BATCH]],
        len: usize,
        ln_densities: &'a mut [P::Real; BATCH],
        scratch: &'a mut P,
    ) -> Self {
        Self {
            len: len.clamp(1, BATCH),
            points: rows,
            ln_density: ln_densities,
            scratch,
        }
    }

    /// The number of points.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// One of the points, for `index` below [`Batch::len`]. Its coordinates are finite.
    #[inline(always)]
    pub fn point(&mut self, index: usize) -> &P {
        gather(self.points, index, self.scratch.as_mut());
        self.scratch
    }

    /// Gives the log density of one point. A point without one counts as having no density.
    #[inline(always)]
    pub fn set(&mut self, index: usize, ln_density: P::Real) {
        if index < self.len {
            store(self.ln_density, index, Lanes([ln_density]));
        }
    }

    /// The log densities given so far, NaN where there is none.
    pub fn ln_densities(&self) -> &[P::Real] {
        head(self.ln_density, self.len)
    }

    /// The points in lanes: a row for each coordinate. Columns past [`Batch::len`] mean nothing.
    #[inline(always)]
    pub fn rows(&self) -> &[[P::Real; BATCH]] {
        self.points
    }

    /// Gives the log density of every column of [`Batch::rows`].
    #[inline(always)]
    pub fn set_all(&mut self, ln_densities: [P::Real; BATCH]) {
        *self.ln_density = ln_densities;
    }
}

/// A prior times a likelihood. Give the same prior to [`Chain::within`](super::Chain::within).
///
/// ```
/// use agnesi::mcmc::{self, Chain, Posterior, Settings};
/// use agnesi::prior::Uniform;
///
/// // Seven heads in ten tosses.
/// let prior = Uniform::new([0.0], [1.0])?;
/// let tosses = |&[p]: &[f64; 1]| 7.0 * p.ln() + 3.0 * (1.0 - p).ln();
/// let mut memory = [0.0; mcmc::memory_len(1, 1)];
/// let mut chain = Chain::within(&prior, [0.5], Settings::new(), &mut memory)?;
/// let &[p] = chain.draw(&mut Posterior::new(&prior, tosses))?.point;
/// assert!(0.0 < p && p < 1.0);
/// # Ok::<(), agnesi::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Posterior<'a, Q, F> {
    prior: &'a Q,
    ln_likelihood: F,
}

impl<'a, Q: Prior, F: Target<Q::Point>> Posterior<'a, Q, F> {
    /// The likelihood is asked only about points that the prior allows.
    pub fn new(prior: &'a Q, ln_likelihood: F) -> Self {
        Self {
            prior,
            ln_likelihood,
        }
    }
}

impl<Q: Prior, F: Target<Q::Point>> Target<Q::Point> for Posterior<'_, Q, F> {
    #[inline]
    fn ln_density(&mut self, point: &Q::Point) -> <Q::Point as Point>::Real {
        let ln_prior = self.prior.ln_density(point);
        if ln_prior.is_finite() {
            ln_prior + self.ln_likelihood.ln_density(point)
        } else {
            ln_prior
        }
    }
}
