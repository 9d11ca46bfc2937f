//! Pareto-smoothed importance sampling (Vehtari, Simpson, Gelman, Yao and Gabry 2024).
//!
//! A generalised Pareto law is fitted to the largest weights. Its shape k says how far the weights
//! can be trusted, and its quantiles can replace them.

use crate::math::{exp, exp_m1, ln, ln_1p, sqrt};
use crate::numbers::memory::head_mut;
use crate::sort::sort_largest_by;
use crate::{Error, Real};

/// What the fit found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub enum Tail<T> {
    /// The shape k. Trust the weights if it is at most [`threshold`].
    Shape(T),
    /// The largest weights are equal, or mostly tied, so there is no tail to fit.
    Flat,
    /// There are fewer than 21 weights.
    TooFew,
    /// Every weight is zero, or one is infinite or NaN.
    Degenerate,
}

impl<T> Tail<T> {
    /// The shape k, if one was fitted.
    pub fn shape(self) -> Option<T> {
        match self {
            Self::Shape(k) => Some(k),
            _ => None,
        }
    }
}

/// The largest shape at which `count` weights can be trusted.
pub fn threshold<T: Real>(count: usize) -> T {
    (T::ONE - T::of(core::f64::consts::LN_10) / ln(T::from_usize(count))).at_most(T::of(0.7))
}

/// The effective sample size of some weights, (Σw)² / Σw², or 0 if there are none.
pub fn effective_size<T: Real>(weights: impl IntoIterator<Item = T>) -> T {
    let add = |(sum, squares), weight: T| (sum + weight, squares + weight * weight);
    let (sum, squares) = weights.into_iter().fold((T::ZERO, T::ZERO), add);
    if squares > T::ZERO {
        sum * sum / squares
    } else {
        T::ZERO
    }
}

/// Turns log weights into weights that sum to 1. Returns `false` if they are [`Tail::Degenerate`].
#[must_use]
pub fn normalise<T: Real>(ln_weights: &mut [T]) -> bool {
    let largest = ln_weights
        .iter()
        .fold(-T::INFINITY, |largest, &w| largest.at_least(w));
    for weight in &mut *ln_weights {
        *weight = exp(*weight - largest);
    }
    rescale(ln_weights)
}

/// Scales weights to sum to 1. Returns `false` if they cannot be.
pub(crate) fn rescale<T: Real>(weights: &mut [T]) -> bool {
    let total: T = weights.iter().copied().sum();
    crate::linalg::scale(weights, T::ONE / total);
    total > T::ZERO && total.is_finite()
}

/// Fits the tail of some weights and leaves them as they are. O(n), with `2 n` numbers of scratch.
///
/// # Errors
/// If `scratch` is too short, or there are more than 2^24 weights.
pub fn diagnose<T: Real>(weights: &[T], scratch: &mut [T]) -> Result<Tail<T>, Error> {
    let fit = Fit::new(weights, ranks(weights.len(), scratch)?);
    Ok(fit.map_or_else(|status| status, |fit| Tail::Shape(fit.shape)))
}

/// As [`diagnose`], and if there is a shape, smooths the weights and scales them to sum to 1.
///
/// # Errors
/// If `scratch` is too short, or there are more than 2^24 weights.
pub fn smooth<T: Real>(weights: &mut [T], scratch: &mut [T]) -> Result<Tail<T>, Error> {
    let fit = match Fit::new(weights, ranks(weights.len(), scratch)?) {
        Ok(fit) => fit,
        Err(status) => return Ok(status),
    };
    let len = T::from_usize(fit.tail.len());
    for (rank, &[_, index]) in fit.tail.iter().enumerate() {
        let ln_survival = ln_1p(-(T::from_usize(rank) + T::of(0.5)) / len);
        let excess = if fit.shape == T::ZERO {
            -ln_survival
        } else {
            exp_m1(-fit.shape * ln_survival) / fit.shape
        };
        if let Some(weight) = weights.get_mut(index.to_usize()) {
            *weight = (fit.cutoff + fit.scale * excess).at_most(T::ONE) * fit.largest;
        }
    }
    rescale(weights);
    Ok(Tail::Shape(fit.shape))
}

/// Room for a weight and its index, which `f32` holds exactly up to 2^24.
fn ranks<T>(count: usize, scratch: &mut [T]) -> Result<&mut [[T; 2]], Error> {
    Error::require_count("weights", count as u64, 0, 1 << 24)?;
    if scratch.len() < 2 * count {
        return Err(Error::Memory {
            given: scratch.len(),
            needed: 2 * count,
        });
    }
    Ok(head_mut(scratch.as_chunks_mut().0, count))
}

/// A generalised Pareto law over the largest weights, in units of the largest.
struct Fit<'a, T> {
    /// Each tail weight's excess over the cutoff, and its index, smallest first.
    tail: &'a [[T; 2]],
    largest: T,
    cutoff: T,
    shape: T,
    scale: T,
}

impl<'a, T: Real> Fit<'a, T> {
    fn new(weights: &[T], ranks: &'a mut [[T; 2]]) -> Result<Self, Tail<T>> {
        let largest = weights
            .iter()
            .fold(T::ZERO, |largest, &w| largest.at_least(w));
        if largest == T::ZERO || !weights.iter().all(|w| w.is_finite()) {
            return Err(Tail::Degenerate);
        }
        let count = weights.len();
        // ceil(min(n / 5, 3 sqrt(n))), in whole numbers.
        let tail_len = count.div_ceil(5).min(whole_root(9 * count - 1) + 1);
        if tail_len < 5 {
            return Err(Tail::TooFew);
        }
        for (index, (rank, &weight)) in ranks.iter_mut().zip(weights).enumerate() {
            *rank = [weight / largest, T::from_usize(index)];
        }
        sort_largest_by(ranks, tail_len + 1, |a, b| a < b);
        let Some([[cutoff, _], tail @ ..]) = ranks.get_mut(count - tail_len - 1..) else {
            return Err(Tail::TooFew);
        };
        for [weight, _] in &mut *tail {
            *weight -= *cutoff;
        }
        let (shape, scale) = fit_excesses(tail).ok_or(Tail::Flat)?;
        Ok(Self {
            tail,
            largest,
            cutoff: *cutoff,
            shape,
            scale,
        })
    }
}

/// The shape and scale by Zhang and Stephens (2009), with the paper's weak prior on the shape.
fn fit_excesses<T: Real>(tail: &[[T; 2]]) -> Option<(T, T)> {
    let len = T::from_usize(tail.len());
    let ([smallest, _], [largest, _]) = (*tail.first()?, *tail.last()?);
    let [quartile, _] = *tail.get(((tail.len() + 2) / 4).checked_sub(1)?)?;
    if smallest == largest || quartile == T::ZERO {
        return None;
    }
    let shape_at = |b: T| tail.iter().map(|&[x, _]| ln_1p(-b * x)).sum::<T>() / len;
    let grid = 30 + whole_root(tail.len());
    // A running softmax average of b, under the profile likelihood.
    let (mut b_mean, mut ln_total) = (T::ZERO, -T::INFINITY);
    for point in 0..grid {
        let spread = sqrt(T::from_usize(grid) / (T::from_usize(point) + T::of(0.5)));
        let b = T::ONE / largest + (T::ONE - spread) / (T::of(3.0) * quartile);
        let shape = shape_at(b);
        let ln_likelihood = len * (ln(-b / shape) - shape - T::ONE);
        ln_total = crate::math::ln_add_exp(ln_total, ln_likelihood);
        b_mean += exp(ln_likelihood - ln_total) * (b - b_mean);
    }
    let raw = shape_at(b_mean);
    let shape = (len * raw + T::of(5.0)) / (len + T::of(10.0));
    shape.is_finite().then_some((shape, -raw / b_mean))
}

/// The square root, rounded down. `usize::isqrt` would link a 512-byte table.
fn whole_root(count: usize) -> usize {
    (1..=count).take_while(|&root| root * root <= count).count()
}
