//! Cholesky factors and weighted moments.
//!
//! A lower-triangular or symmetric matrix is a slice of its lower triangle, row after row:
//! `[a00, a10, a11, a20, ..]`. A vector holds plain numbers or [`Lanes`] of them.

use core::ops::{Add, Mul, Sub};

use super::lanes::{LANES, Lanes};
use super::math;
use super::memory::{head, take};
use super::real::Real;

/// A `T`, or lanes of them.
pub trait Element<T>:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<T, Output = Self>
{
}

impl<T, V: Copy + Add<Output = V> + Sub<Output = V> + Mul<T, Output = V>> Element<T> for V {}

/// The length of a triangle with `dim` rows.
#[inline]
pub const fn triangle_len(dim: usize) -> usize {
    dim * (dim + 1) / 2
}

/// The rows of a triangle, each ending on the diagonal.
#[inline(always)]
pub fn rows<T>(mut triangle: &[T]) -> impl Iterator<Item = &[T]> + Clone {
    (1..usize::MAX).map_while(move |len| triangle.split_off(..len))
}

/// The rows of a triangle, each ending on the diagonal.
#[inline(always)]
pub fn rows_mut<T>(mut triangle: &mut [T]) -> impl Iterator<Item = &mut [T]> {
    (1..usize::MAX).map_while(move |len| triangle.split_off_mut(..len))
}

/// The diagonal of a triangle.
#[inline(always)]
pub fn diagonal<T: Copy>(triangle: &[T]) -> impl Iterator<Item = T> + Clone {
    rows(triangle).filter_map(|row| row.last().copied())
}

/// The sum of products, in order, over the shorter of the two.
#[inline(always)]
pub fn dot<T: Real>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).fold(T::ZERO, |sum, (&a, &b)| sum + a * b)
}

/// `y += scale x`, over the shorter of the two.
#[inline(always)]
pub fn add_scaled<T: Real>(y: &mut [T], scale: T, x: &[T]) {
    for (y, &x) in y.iter_mut().zip(x) {
        *y += scale * x;
    }
}

/// `x *= factor`.
#[inline(always)]
pub fn scale<T: Real>(x: &mut [T], factor: T) {
    for x in x {
        *x *= factor;
    }
}

/// `triangle += weight x xᵀ`.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn add_outer<T: Real>(mut triangle: &mut [T], weight: T, x: &[T]) {
    // Rows are too short for the compiler's own vector loop. So each is some whole groups of entries
    // and then a corner, whose length is a constant once the loops over `len` are unrolled.
    const GROUP: usize = LANES.div_ceil(4);
    let mut add_row = |groups: &[[T; GROUP]], corner: Option<&[T]>| {
        let (corner, scale) = (corner?, weight * *corner?.last()?);
        let sums = triangle.split_off_mut(..groups.len() * GROUP)?;
        for (sums, &x) in sums.as_chunks_mut().0.iter_mut().zip(groups) {
            *sums = (Lanes(*sums) + Lanes(x) * scale).0;
        }
        add_scaled(triangle.split_off_mut(..corner.len())?, scale, corner);
        Some(())
    };
    let (groups, rest) = x.as_chunks();
    for (index, group) in groups.iter().enumerate() {
        for len in 1..GROUP + 1 {
            add_row(head(groups, index), group.get(..len));
        }
    }
    for len in 1..GROUP {
        add_row(groups, rest.get(..len));
    }
}

/// Replaces a covariance matrix by its Cholesky factor L, in O(d³).
///
/// A pivot lost to rounding, as on a perfect ridge, is raised to the level of that rounding. The
/// floor is relative to each variance, so units do not matter. Returns `false`, leaving nothing of
/// use, if a variance is not positive and finite.
#[must_use]
pub fn cholesky<T: Real>(triangle: &mut [T]) -> bool {
    let mut done = 0;
    for len in 1..usize::MAX {
        let Some((factor, mut rest)) = triangle.split_at_mut_checked(done) else {
            break;
        };
        let Some((variance, row)) = take(&mut rest, len).split_last_mut() else {
            break;
        };
        solve(factor, row);
        let pivot = *variance - dot(row, row);
        if !(*variance > T::ZERO && pivot.is_finite()) {
            return false;
        }
        *variance = math::sqrt(pivot.at_least(*variance * T::of(8.0) * T::EPSILON));
        done += len;
    }
    true
}

/// `x = L x`. A shorter `x` uses the leading block of L, and a longer one gives `None`.
#[inline(always)]
pub fn multiply<T: Real, V: Element<T>>(factor: &[T], x: &mut [V]) -> Option<()> {
    // From the last row up, so that each row still sees the entries above it unchanged. Written
    // with indices, which is the form that LLVM unrolls when it knows the length.
    let mut start = triangle_len(x.len());
    let factor = factor.get(..start)?;
    for index in (0..x.len()).rev() {
        start -= index + 1;
        let term = |column: usize| Some(*x.get(column)? * *factor.get(start + column)?);
        let mut sum = term(index)?;
        for column in 0..index {
            sum = sum + term(column)?;
        }
        *x.get_mut(index)? = sum;
    }
    Some(())
}

/// `x = L⁻¹ x`. A shorter `x` uses the leading block of L.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn solve<T: Real, V: Element<T>>(factor: &[T], x: &mut [V]) {
    // Two rows at a time share their loads, and neither sum waits for the other.
    let mut rows = rows(factor);
    while let Some([row @ .., pivot]) = rows.next() {
        let Some((above, [first, rest @ ..])) = x.split_at_mut_checked(row.len()) else {
            return;
        };
        let next = rows.next();
        let (mut sum, mut next_sum) = (*first, *rest.first().unwrap_or(first));
        for ((&value, &entry), &below) in above.iter().zip(row).zip(next.unwrap_or(row)) {
            (sum, next_sum) = (sum - value * entry, next_sum - value * below);
        }
        *first = sum * (T::ONE / *pivot);
        if let (Some([.., entry, pivot]), [second, ..]) = (next, rest) {
            *second = (next_sum - *first * *entry) * (T::ONE / *pivot);
        }
    }
}

/// `x = L⁻ᵀ x`.
pub fn solve_transposed<T: Real>(factor: &[T], mut x: &mut [T]) {
    while let Some((last, above)) = x.split_last_mut() {
        let row = factor.get(triangle_len(above.len())..triangle_len(above.len() + 1));
        let Some((&pivot, row)) = row.and_then(<[T]>::split_last) else {
            return;
        };
        *last /= pivot;
        add_scaled(above, -*last, row);
        x = above;
    }
}

/// `ln det L`, which is half the log determinant of the covariance.
pub fn ln_determinant<T: Real>(factor: &[T]) -> T {
    diagonal(factor).map(math::ln).sum()
}

/// The weighted mean and covariance of `(weight, point)` pairs, in two passes of O(n d²).
///
/// The covariance divides by the total weight. `scratch` is as long as `mean`.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn moments<'a, T: Real>(
    points: impl Iterator<Item = (T, &'a [T])> + Clone,
    mean: &mut [T],
    covariance: &mut [T],
    scratch: &mut [T],
) {
    let mut total = T::ZERO;
    mean.fill(T::ZERO);
    for (weight, point) in points.clone() {
        total += weight;
        add_scaled(mean, weight, point);
    }
    scale(mean, T::ONE / total);
    covariance.fill(T::ZERO);
    for (weight, point) in points {
        subtract(point, mean, scratch);
        add_outer(covariance, weight, scratch);
    }
    scale(covariance, T::ONE / total);
}

/// `difference = a - b`.
#[inline(always)]
pub fn subtract<T: Real>(a: &[T], b: &[T], difference: &mut [T]) {
    for ((difference, &a), &b) in difference.iter_mut().zip(a).zip(b) {
        *difference = a - b;
    }
}
