//! Sums over all the centres, for a point in each lane. This is the O(N² p) of the classic method.
//!
//! With y whitened, `1 + q = 1 + |y - c|²` is `(1 + |y|²) + |c|² + (-2 y)·c`: one multiply and one
//! add for each coordinate of each centre. Below, that is called a length.

use core::slice::ChunksExact;

use crate::numbers::memory::copy;
use crate::simd::{self, InstructionSet};
use crate::{LANES, Lanes, Real};

/// The centres, and the points to sum them at.
#[derive(Clone)]
pub(super) struct Sums<'a, T, const L: usize> {
    /// Rows of a weight, `|c|²` and c.
    pub centres: ChunksExact<'a, T>,
    /// `-2 y`.
    pub points: &'a [Lanes<T, L>],
    /// `1 + |y|²`.
    pub own_part: Lanes<T, L>,
}

impl<T: Real, const L: usize> Sums<'_, T, L> {
    /// The weighted sum of `(least / length)^((p + 1) / 2)`. No length may be under `least`.
    pub fn cauchy(&self, least: Lanes<T, L>) -> Lanes<T, L> {
        // Only AVX-512 has the registers for more than eight lanes of `f64`.
        let is_wide = T::BITS == 64 && L > 8 && L.is_multiple_of(8);
        if !is_wide || simd::current() == InstructionSet::Avx512 {
            return self.cauchy_in::<L>(0, least);
        }
        let mut sums = Lanes::ZERO;
        for (index, sums) in sums.0.chunks_mut(8).enumerate() {
            copy(sums, &self.cauchy_in::<8>(8 * index, least).0);
        }
        sums
    }

    /// [`Self::cauchy`] in the `W` lanes from `first` on.
    ///
    /// Square roots and divisions are slow, and share one unit of the processor. To keep it busy,
    /// each turn takes three pairs of centres one step further: it measures the first, divides for
    /// the second with one division for both, and adds the third. The order spaces those steps out.
    fn cauchy_in<const W: usize>(&self, first: usize, least: Lanes<T, L>) -> Lanes<T, W> {
        simd::run(
            #[inline(always)]
            || {
                let first = first.min(L.saturating_sub(W));
                let (mut sums, least) = (self.clone(), window(&least, first));
                let (halves, one) = (self.points.len() + 1, Lanes::splat(T::ONE));
                let (mut total, mut weights) = (Lanes::ZERO, [[T::ZERO; 2]; 2]);
                let [mut length_a, mut length_b, mut ratio_a, mut ratio_b] =
                    [least, least, one, one];
                for _ in 0..self.centres.len().div_ceil(2) + 2 {
                    let [[weight_a, weight_b], divided] = weights;
                    let root_a = if halves % 2 == 1 { ratio_a.sqrt() } else { one };
                    let shared = least / (length_a * length_b);
                    let a = sums.next(first, least);
                    let root_b = if halves % 2 == 1 { ratio_b.sqrt() } else { one };
                    total += scaled_power(weight_a, ratio_a, halves / 2) * root_a;
                    ratio_a = shared * length_b;
                    let b = sums.next(first, least);
                    total += scaled_power(weight_b, ratio_b, halves / 2) * root_b;
                    ratio_b = shared * length_a;
                    (length_a, length_b, weights) = (a.1, b.1, [divided, [a.0, b.0]]);
                }
                total.release()
            },
        )
    }

    /// The weighted sum of `exp(ln_kernel(length))`.
    pub fn exponentials(&self, ln_kernel: impl Fn(Lanes<T, L>) -> Lanes<T, L>) -> Lanes<T, L> {
        self.fold(
            Lanes::ZERO,
            #[inline(always)]
            |total, weight, length| total + ln_kernel(length).exp() * weight,
        )
    }

    /// The least length.
    pub fn nearest(&self) -> Lanes<T, L> {
        self.fold(
            Lanes::splat(T::MAX),
            #[inline(always)]
            |nearest, _, length| nearest.at_most(length),
        )
    }

    #[inline(always)]
    fn fold(
        &self,
        start: Lanes<T, L>,
        add: impl Fn(Lanes<T, L>, T, Lanes<T, L>) -> Lanes<T, L>,
    ) -> Lanes<T, L> {
        simd::run(
            #[inline(always)]
            || {
                let (mut sums, mut total, one) = (self.clone(), start, Lanes::splat(T::ONE));
                // One centre ahead, so that its products overlap the slow work on the one before.
                let mut ahead = sums.next(0, one);
                for _ in 0..self.centres.len() {
                    let (weight, length) = core::mem::replace(&mut ahead, sums.next(0, one));
                    total = add(total, weight, length);
                }
                total.release()
            },
        )
    }

    /// The next centre's weight, which is zero past the end, and its lengths in the `W` lanes from
    /// `first` on. Rounding might take them under `least`.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn next<const W: usize>(&mut self, first: usize, least: Lanes<T, W>) -> (T, Lanes<T, W>) {
        // Several coordinates to a turn, since the loop's own instructions compete with the sum.
        const STEP: usize = LANES.div_ceil(4);
        let (mut weight, mut sum) = (T::ZERO, window(&self.own_part, first));
        if let Some([own_weight, square, centre @ ..]) = self.centres.next()
            && let Some(centre) = centre.get(..self.points.len())
        {
            (weight, sum) = (*own_weight, sum + *square);
            let (groups, rest) = self.points.as_chunks::<STEP>();
            let (centre, centre_rest) = centre.as_chunks::<STEP>();
            for (group, centre) in groups.iter().zip(centre) {
                sum = add_products(sum, group, first, centre);
            }
            sum = add_products(sum, rest, first, centre_rest);
        }
        (weight, sum.at_least(least))
    }
}

#[inline(always)]
fn window<T: Real, const L: usize, const W: usize>(
    lanes: &Lanes<T, L>,
    first: usize,
) -> Lanes<T, W> {
    let values = lanes.0.get(first..).and_then(<[T]>::first_chunk);
    Lanes(*values.unwrap_or(&[T::NAN; W]))
}

#[inline(always)]
fn add_products<T: Real, const L: usize, const W: usize>(
    mut sum: Lanes<T, W>,
    point: &[Lanes<T, L>],
    first: usize,
    centre: &[T],
) -> Lanes<T, W> {
    for (coordinate, &value) in point.iter().zip(centre) {
        sum += window(coordinate, first) * value;
    }
    sum
}

/// `scale base^exponent`, by squaring.
#[inline(always)]
fn scaled_power<T: Real, const L: usize>(
    scale: T,
    mut base: Lanes<T, L>,
    mut exponent: usize,
) -> Lanes<T, L> {
    let mut power = Lanes::splat(scale);
    loop {
        if exponent % 2 == 1 {
            power *= base;
        }
        exponent /= 2;
        if exponent == 0 {
            return power;
        }
        base *= base;
    }
}
