//! A weighted mixture of one kernel placed at many centres.
//!
//! This is ABC-SMC's perturbation step, and the denominator of its importance weights. With q the
//! squared Mahalanobis length of a step, the kernel is `exp(-q/2)` or `(1 + q/ν)^(-(p + ν)/2)`.

mod alias;
mod sum;

use crate::linalg::{self, triangle_len};
use crate::math::ln;
use crate::numbers::lanes::{get_lane, keep_rolled, load_weighted, native_or};
use crate::numbers::memory::{head, head_mut, row_mut, rows, take};
use crate::{LANES, Lanes, Real, Streams, simd};
use sum::Sums;

/// The law of a step from a particle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub enum Kernel<T> {
    /// Multivariate normal. In many dimensions all its steps have nearly one length.
    Normal,
    /// Multivariate Cauchy, which keeps some steps short in any dimension.
    Cauchy,
    /// Multivariate Student's t with these degrees of freedom.
    StudentT(T),
}

impl<T: Real> Kernel<T> {
    pub(crate) fn degrees(self) -> Option<T> {
        match self {
            Self::Normal => None,
            Self::Cauchy => Some(T::ONE),
            Self::StudentT(degrees) => Some(degrees),
        }
    }
}

/// [`Streams::fill_chi_square`], which only Student's kernel links.
pub(crate) type ChiSquare<T, const L: usize> = fn(&mut Streams<L>, T, &mut [Lanes<T, L>]);

pub(crate) struct KernelDensity<'m, T> {
    kernel: Kernel<T>,
    chi_square: Option<ChiSquare<T, LANES>>,
    pub len: usize,
    mean: &'m mut [T],
    /// The Cholesky factor of the kernel's scale matrix, times √ν, so that ν drops out of a density.
    factor: &'m mut [T],
    /// Each centre's weight, squared length and whitened coordinates.
    centres: &'m mut [T],
    /// An [`alias`] table of the weights.
    aliases: &'m mut [T],
}

impl<'m, T: Real> KernelDensity<'m, T> {
    pub const fn memory_len(centres: usize, dim: usize) -> usize {
        dim + triangle_len(dim) + centres * (dim + 4)
    }

    pub fn new(
        kernel: Kernel<T>,
        chi_square: Option<ChiSquare<T, LANES>>,
        centres: usize,
        dim: usize,
        memory: &mut &'m mut [T],
    ) -> Self {
        Self {
            kernel,
            chi_square,
            len: 0,
            mean: take(memory, dim),
            factor: take(memory, triangle_len(dim)),
            centres: take(memory, centres * (dim + 2)),
            aliases: take(memory, 2 * centres),
        }
    }

    /// Drops the centres, and makes the scale matrix `inflation` times the points' covariance.
    /// Returns `false` if they have no spread.
    pub fn fit_scale<'a>(
        &mut self,
        points: impl Iterator<Item = (T, &'a [T])> + Clone,
        inflation: T,
    ) -> bool {
        self.len = 0;
        let scratch = row_mut(self.centres, self.mean.len(), 0);
        simd::run(
            #[inline(always)]
            || linalg::moments(points, self.mean, self.factor, scratch),
        );
        linalg::scale(
            self.factor,
            inflation * self.kernel.degrees().unwrap_or(T::ONE),
        );
        linalg::cholesky(self.factor)
    }

    /// The mean of the fitted points, and the factor of the scale matrix.
    pub fn shape(&self) -> (&[T], &[T]) {
        (self.mean, self.factor)
    }

    /// Places a kernel at each `(weight, point)`, in O(N p²). `scratch` has room for a point.
    pub fn set_centres<'a>(
        &mut self,
        points: impl Iterator<Item = (T, &'a [T])>,
        scratch: &mut [Lanes<T, LANES>],
    ) {
        let (dim, width) = (self.mean.len(), self.mean.len() + 2);
        let white = head_mut(scratch, dim);
        // A centre that can never be picked is not worth a term in every sum.
        let mut points = points.filter(|&(weight, _)| weight > T::ZERO).peekable();
        self.len = 0;
        while points.peek().is_some() {
            let weights = load_weighted(white, &mut points);
            let squares = self.whiten(white, T::ZERO, T::ONE);
            for lane in (0..LANES)
                .filter(|&lane| weights.get(lane) > T::ZERO && squares.get(lane).is_finite())
            {
                if let [weight, square, centre @ ..] = row_mut(self.centres, width, self.len) {
                    (*weight, *square) = (weights.get(lane), squares.get(lane));
                    get_lane(white, lane, centre);
                    self.len += 1;
                }
            }
        }
        let weights = rows(self.centres, width)
            .take(self.len)
            .filter_map(|row| row.first().copied());
        alias::build(weights, self.aliases.as_chunks_mut().0);
    }

    /// The log of the factor that makes [`Self::ln_density`] a density, for the Cauchy kernel.
    pub fn ln_cauchy_normaliser(&self) -> T {
        // Γ((p + 1)/2) / π^((p + 1)/2), which is 1 at p = 0 and 1/π at p = 1, two steps at a time.
        let (dim, pi) = (self.mean.len(), T::of(core::f64::consts::PI));
        let steps = (1..=dim / 2).map(|k| ln(T::from_usize(dim + 1 - 2 * k) / (pi + pi)));
        let first = if dim % 2 == 1 { -ln(pi) } else { T::ZERO };
        let total: T = rows(self.centres, dim + 2)
            .take(self.len)
            .filter_map(|row| row.first().copied())
            .sum();
        first + steps.sum() - linalg::ln_determinant(self.factor) - ln(total)
    }

    /// Turns standard normals, one for each coordinate and a spare, into draws, in O(p²).
    #[inline]
    pub fn perturb<const L: usize>(
        &self,
        streams: &mut Streams<L>,
        points: &mut [Lanes<T, L>],
        spare: Lanes<T, L>,
    ) {
        let divisor = match (self.kernel, self.chi_square) {
            // The root of a chi-square with one degree of freedom, but for a sign that cannot show.
            (Kernel::Cauchy, _) => spare,
            (Kernel::StudentT(degrees), Some(native)) => {
                let (fill, mut square) = (Streams::fill_chi_square, [Lanes::ZERO]);
                native_or(&native, fill as ChiSquare<T, L>)(streams, degrees, &mut square);
                // An infinite stretch would leave NaN in the padding of a position.
                square[0].at_least(Lanes::splat(T::MIN_POSITIVE)).sqrt()
            }
            _ => Lanes::splat(T::ONE),
        };
        let words = simd::run(
            #[inline(always)]
            || {
                let stretch = Lanes::splat(T::ONE) / divisor;
                for coordinate in &mut *points {
                    *coordinate *= stretch;
                }
                streams.word()
            },
        );
        // Not dispatched: the wide instruction sets would gather, which is slower than plain loads.
        let (dim, aliases) = (self.mean.len(), head(self.aliases.as_chunks().0, self.len));
        let mut starts = [0; L];
        for (start, &word) in starts.iter_mut().zip(&words) {
            *start = alias::pick(aliases, word) * (dim + 2) + 2;
        }
        // Several lanes at a time, since the loop's own instructions cost more than a sum.
        let (groups, rest) = starts.as_chunks::<4>();
        for (index, group) in groups.iter().enumerate() {
            self.add_centres(group, points, 4 * index);
        }
        for (index, &start) in rest.iter().enumerate() {
            self.add_centres(&[start], points, L - rest.len() + index);
        }
        simd::run(
            #[inline(always)]
            || {
                // The same call twice: in the first, an array's length is known at compile time.
                if points.len() == dim {
                    self.unwhiten(points)
                } else {
                    self.unwhiten(head_mut(points, dim))
                }
            },
        );
    }

    #[inline(always)]
    fn unwhiten<const L: usize>(&self, points: &mut [Lanes<T, L>]) -> Option<()> {
        let dim = points.len();
        linalg::multiply(self.factor, points)?;
        for (coordinate, &mean) in points.iter_mut().zip(self.mean.get(..dim)?) {
            *coordinate += mean;
        }
        Some(())
    }

    /// Adds the coordinates that begin at `starts` to the lanes from `first` on.
    #[inline(always)]
    fn add_centres<const N: usize, const L: usize>(
        &self,
        starts: &[usize; N],
        points: &mut [Lanes<T, L>],
        first: usize,
    ) -> Option<()> {
        let points = head_mut(points, self.mean.len());
        let mut centres = [[].as_slice(); N];
        for (centre, &start) in centres.iter_mut().zip(starts) {
            *centre = self.centres.get(start..)?.get(..points.len())?;
        }
        for (index, point) in points.iter_mut().enumerate() {
            let lanes = point.0.get_mut(first..)?.first_chunk_mut::<N>()?;
            let mut sums = *lanes;
            for (sum, centre) in sums.iter_mut().zip(centres) {
                *sum += *centre.get(index)?;
            }
            *lanes = sums;
            keep_rolled();
        }
        Some(())
    }

    /// The log density up to a constant, in O(N p). Overwrites `points`.
    pub fn ln_density<const L: usize>(&self, points: &mut [Lanes<T, L>]) -> Lanes<T, L> {
        let width = points.len() + 2;
        let sums = Sums {
            own_part: self.whiten(points, T::ONE, T::of(-2.0)),
            centres: rows(head(self.centres, self.len * width), width),
            points,
        };
        // The kernel is summed relative to its value at this `1 + q`.
        let (mut reference, mut rescaled) = (Lanes::splat(T::ONE), false);
        loop {
            let sum = if self.kernel == Kernel::Cauchy {
                sums.cauchy(reference)
            } else {
                sums.exponentials(
                    #[inline(always)]
                    |length| self.ln_ratio(length, reference),
                )
            };
            // In many dimensions every term can underflow. The nearest centre then sets the scale,
            // in those lanes alone, so that no lane's bits depend on another's.
            let shortfall = -sum + T::MIN_POSITIVE / (T::EPSILON * T::EPSILON);
            if rescaled || !Lanes::ZERO.any_below(shortfall) {
                return sum.ln() + self.ln_ratio(reference, Lanes::splat(T::ONE));
            }
            (reference, rescaled) = (shortfall.select(sums.nearest(), reference), true);
        }
    }

    /// The log of the kernel at one value of `1 + q` over the kernel at another.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn ln_ratio<const L: usize>(&self, length: Lanes<T, L>, reference: Lanes<T, L>) -> Lanes<T, L> {
        let twice = match self.kernel.degrees() {
            None => reference - length,
            Some(degrees) => (reference / length).ln() * (T::from_usize(self.mean.len()) + degrees),
        };
        twice * T::of(0.5)
    }

    /// Replaces each point by `factor y`, for its whitened value y, and returns `offset + |y|²`.
    fn whiten<const L: usize>(
        &self,
        points: &mut [Lanes<T, L>],
        offset: T,
        factor: T,
    ) -> Lanes<T, L> {
        simd::run(
            #[inline(always)]
            || {
                for (coordinate, &mean) in points.iter_mut().zip(&*self.mean) {
                    *coordinate -= mean;
                }
                linalg::solve(self.factor, points);
                let mut own_part = Lanes::splat(offset);
                for coordinate in points {
                    own_part += *coordinate * *coordinate;
                    *coordinate *= factor;
                }
                own_part
            },
        )
    }

    #[cfg(feature = "checkpoint")]
    pub fn slices(&self) -> [&[T]; 4] {
        [self.mean, self.factor, self.centres, self.aliases]
    }

    #[cfg(feature = "checkpoint")]
    pub fn slices_mut(&mut self) -> [&mut [T]; 4] {
        [self.mean, self.factor, self.centres, self.aliases]
    }
}
