//! A weighted mixture of one kernel placed at many centres.
//!
//! This is ABC-SMC's perturbation step, and the denominator of its importance weights. With q the
//! squared Mahalanobis length of a step, the kernel is `exp(-q/2)` or `(1 + q/ν)^(-(p + ν)/2)`.

use super::alias;
use crate::linalg::{self, triangle_len};
use crate::math::ln;
use crate::numbers::lanes::{get_lane, set_lane};
use crate::numbers::memory::{head, head_mut, row, row_mut, rows, take};
use crate::{LANES, Lanes, Real, Streams, simd};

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

pub(crate) struct KernelDensity<'m, T> {
    kernel: Kernel<T>,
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

    pub fn new(kernel: Kernel<T>, centres: usize, dim: usize, memory: &mut &'m mut [T]) -> Self {
        Self {
            kernel,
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
            let mut weights = Lanes::<T, LANES>::ZERO;
            for (lane, (weight, point)) in (0..LANES).zip(&mut points) {
                weights.set(lane, weight);
                set_lane(white, lane, point);
            }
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

    /// Turns standard normals into draws, in O(p²).
    pub fn perturb<const L: usize>(&self, streams: &mut Streams<L>, points: &mut [Lanes<T, L>]) {
        let mut divisor = [Lanes::splat(T::ONE)];
        if let Some(degrees) = self.kernel.degrees() {
            streams.fill_chi_square(degrees, &mut divisor);
        }
        let words = simd::run(
            #[inline(always)]
            || {
                let [divisor] = divisor;
                let stretch = Lanes::splat(T::ONE) / divisor.sqrt();
                for coordinate in &mut *points {
                    *coordinate *= stretch;
                }
                streams.word()
            },
        );
        // Not dispatched: the wide instruction sets would gather, which is slower than plain loads.
        let aliases = head(self.aliases.as_chunks().0, self.len);
        // All the picks come first, so that their loads overlap.
        let width = self.mean.len() + 2;
        let mut centres = [[].as_slice(); L];
        for (centre, &word) in centres.iter_mut().zip(&words) {
            *centre = row(self.centres, width, alias::pick(aliases, word));
        }
        for (lane, centre) in centres.into_iter().enumerate() {
            for (coordinate, &value) in points.iter_mut().zip(centre.get(2..).unwrap_or_default()) {
                coordinate.set(lane, coordinate.get(lane) + value);
            }
        }
        simd::run(
            #[inline(always)]
            || {
                linalg::multiply(self.factor, points);
                for (coordinate, &mean) in points.iter_mut().zip(&*self.mean) {
                    *coordinate += mean;
                }
            },
        );
    }

    /// The log density up to a constant, in O(N p). Overwrites `points`.
    pub fn ln_density<const L: usize>(&self, points: &mut [Lanes<T, L>]) -> Lanes<T, L> {
        let dim = self.mean.len();
        let Some(degrees) = self.kernel.degrees() else {
            let (reference, sum) = self.sum(
                points,
                #[inline(always)]
                |reference, [a, b]| {
                    [
                        ((reference - a) * T::of(0.5)).exp(),
                        ((reference - b) * T::of(0.5)).exp(),
                    ]
                },
            );
            return sum.ln() - reference * T::of(0.5);
        };
        let power = (T::from_usize(dim) + degrees) * T::of(0.5);
        let (reference, sum) = if degrees == T::ONE {
            self.sum(
                points,
                #[inline(always)]
                move |reference, lengths| half_power(ratios(reference, lengths), dim + 1),
            )
        } else {
            self.sum(
                points,
                #[inline(always)]
                |reference, lengths| {
                    let [a, b] = ratios(reference, lengths);
                    [(a.ln() * power).exp(), (b.ln() * power).exp()]
                },
            )
        };
        sum.ln() - reference.ln() * power
    }

    /// A reference value of `1 + q`, and the weighted sum of the kernel relative to its value there.
    /// `relative` gives that ratio for two values of `1 + q` at once.
    fn sum<const L: usize>(
        &self,
        points: &mut [Lanes<T, L>],
        relative: impl Fn(Lanes<T, L>, [Lanes<T, L>; 2]) -> [Lanes<T, L>; 2],
    ) -> (Lanes<T, L>, Lanes<T, L>) {
        // With y whitened, `1 + |y - c|²` is `(1 + |y|²) + |c|² + (-2 y)·c`: one multiply and one add
        // for each coordinate of each centre.
        let own_part = self.whiten(points, T::ONE, T::of(-2.0));
        let (mut reference, mut rescaled) = (Lanes::splat(T::ONE), false);
        loop {
            let sum = self.fold(
                points,
                own_part,
                Lanes::ZERO,
                #[inline(always)]
                |sum, [weight_a, weight_b], lengths| {
                    let [a, b] = relative(reference, lengths);
                    sum + (a * weight_a + b * weight_b)
                },
            );
            // In many dimensions every term can underflow. The nearest centre then sets the scale,
            // in those lanes alone, so that no lane's bits depend on another's.
            let shortfall = -sum + T::MIN_POSITIVE / (T::EPSILON * T::EPSILON);
            if rescaled || !Lanes::ZERO.any_below(shortfall) {
                return (reference, sum);
            }
            let nearest = self.fold(
                points,
                own_part,
                Lanes::splat(T::MAX),
                #[inline(always)]
                |nearest, _, [a, b]| nearest.at_most(a).at_most(b),
            );
            (reference, rescaled) = (shortfall.select(nearest, reference), true);
        }
    }

    /// Folds over the centres two at a time, given their weights and each point's `1 + q` to them.
    fn fold<const L: usize>(
        &self,
        points: &[Lanes<T, L>],
        own_part: Lanes<T, L>,
        start: Lanes<T, L>,
        add: impl Fn(Lanes<T, L>, [T; 2], [Lanes<T, L>; 2]) -> Lanes<T, L>,
    ) -> Lanes<T, L> {
        let width = points.len() + 2;
        simd::run(
            #[inline(always)]
            move || {
                let mut centres = rows(head(self.centres, self.len * width), width);
                let (mut total, points) = (start, points);
                // Each pair is added one turn late, when its sums are long finished, so that its slow
                // square roots overlap the next pair's. Waiting in memory also keeps LLVM from
                // shuffling the lanes of the two sums together.
                let [mut first, mut second] = [[Lanes::ZERO; 2]; 2];
                let (mut newer, mut older) = core::hint::black_box((&mut first, &mut second));
                let mut waiting = None;
                while let Some([weight_a, square_a, a @ ..]) = centres.next() {
                    let (weight_b, square_b, b) = match centres.next() {
                        Some([weight, square, b @ ..]) => (*weight, square, b),
                        _ => (T::ZERO, square_a, a),
                    };
                    let mut sums = [own_part + *square_a, own_part + *square_b];
                    add_products(&mut sums, points, a, b);
                    let [to_a, to_b] = sums;
                    // Rounding may undercut 1.
                    let shortest = Lanes::splat(T::ONE);
                    *newer = [to_a.at_least(shortest), to_b.at_least(shortest)];
                    if let Some(weights) = waiting.replace([*weight_a, weight_b]) {
                        total = add(total, weights, *older);
                    }
                    (newer, older) = (older, newer);
                }
                match waiting {
                    Some(weights) => add(total, weights, *older),
                    None => total,
                }
            },
        )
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

/// `reference / a` and `reference / b` from one division, the slowest step.
#[inline(always)]
fn ratios<T: Real, const L: usize>(
    reference: Lanes<T, L>,
    [a, b]: [Lanes<T, L>; 2],
) -> [Lanes<T, L>; 2] {
    let shared = reference / (a * b);
    [shared * b, shared * a]
}

/// `x^(halves / 2)`, by squaring and at most one square root.
#[inline(always)]
fn half_power<T: Real, const L: usize>(
    [mut a, mut b]: [Lanes<T, L>; 2],
    halves: usize,
) -> [Lanes<T, L>; 2] {
    let [mut power_a, mut power_b] = if halves % 2 == 1 {
        [a.sqrt(), b.sqrt()]
    } else {
        [Lanes::splat(T::ONE); 2]
    };
    let mut exponent = halves / 2;
    loop {
        if exponent % 2 == 1 {
            (power_a, power_b) = (power_a * a, power_b * b);
        }
        exponent /= 2;
        if exponent == 0 {
            return [power_a, power_b];
        }
        (a, b) = (a * a, b * b);
    }
}

/// Adds `point·a` and `point·b` to two sums.
#[inline(always)]
fn add_products<T: Real, const L: usize>(
    sums: &mut [Lanes<T, L>; 2],
    point: &[Lanes<T, L>],
    a: &[T],
    b: &[T],
) {
    // Several coordinates to a turn, since the loop's own instructions compete with the sums.
    const STEP: usize = LANES.div_ceil(4);
    let (groups, rest) = point.as_chunks::<STEP>();
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<STEP>(), b.as_chunks::<STEP>());
    for ((group, a), b) in groups.iter().zip(a).zip(b) {
        add_each(sums, group, a, b);
    }
    add_each(sums, rest, a_rest, b_rest);
}

#[inline(always)]
fn add_each<T: Real, const L: usize>(
    [to_a, to_b]: &mut [Lanes<T, L>; 2],
    point: &[Lanes<T, L>],
    a: &[T],
    b: &[T],
) {
    for ((&coordinate, &a), &b) in point.iter().zip(a).zip(b) {
        *to_a += coordinate * a;
        *to_b += coordinate * b;
    }
}
