//! One number for each of several independent jobs.
//!
//! Lanes run across proposals or particles, never across the terms of a sum. Each lane sees the
//! same operations in the same order whatever the width, so every width gives the same bits.

use core::any::Any;
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use super::math;
use super::real::Real;

/// The lane width that suits this target: 1 where there are no vector instructions.
pub const LANES: usize = if cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) {
    16
} else {
    1
};

/// `L` numbers that arithmetic treats one by one. The right-hand side may be a plain number.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(target_arch = "x86_64", repr(align(64)))]
pub struct Lanes<T, const L: usize>(pub [T; L]);

/// Emits no instruction, but stops LLVM from vectorising the enclosing loop over coordinates, for
/// which it would gather and scatter, and leaves it the lanes.
#[inline(always)]
fn keep_lanes_innermost() {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    core::sync::atomic::compiler_fence(core::sync::atomic::Ordering::Release);
}

/// Emits no instruction, but stops LLVM from unrolling the enclosing loop on a microcontroller,
/// where that costs more to set up than it saves over a few coordinates.
#[inline(always)]
pub(crate) fn keep_rolled() {
    #[cfg(target_os = "none")]
    core::hint::black_box(());
}

/// Defines a method that applies a function of [`math`] to each lane.
macro_rules! lanewise {
    ($($name:ident)*) => {$(
        #[doc = concat!("[`math::", stringify!($name), "`] of each lane.")]
        #[inline(always)]
        pub fn $name(self) -> Self {
            self.map(#[inline(always)] |x| math::$name(x))
        }
    )*};
}

impl<T: Real, const L: usize> Lanes<T, L> {
    /// Zero in every lane.
    pub const ZERO: Self = Self([T::ZERO; L]);

    /// The same value in every lane.
    #[inline(always)]
    pub fn splat(value: T) -> Self {
        Self([value; L])
    }

    /// The value in one lane, or NaN past the last.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> T {
        self.0.get(lane).copied().unwrap_or(T::NAN)
    }

    /// Sets one lane. Does nothing past the last.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: T) {
        if let Some(slot) = self.0.get_mut(lane) {
            *slot = value;
        }
    }

    /// Applies `f` to each lane. Mark all but the smallest closures `#[inline(always)]`.
    #[inline(always)]
    pub fn map(self, f: impl Fn(T) -> T) -> Self {
        // Taken out of `self`, or a few lanes would drag their padding through every step.
        let mut values = self.0;
        for x in &mut values {
            *x = f(*x);
        }
        keep_lanes_innermost();
        Self(values)
    }

    /// Applies `f` to each pair of lanes.
    #[inline(always)]
    pub fn zip_map(self, other: Self, f: impl Fn(T, T) -> T) -> Self {
        let mut values = self.0;
        for (x, &y) in values.iter_mut().zip(&other.0) {
            *x = f(*x, y);
        }
        keep_lanes_innermost();
        Self(values)
    }

    /// The smaller value in each lane.
    #[inline(always)]
    pub fn at_most(self, ceiling: Self) -> Self {
        self.zip_map(ceiling, T::at_most)
    }

    /// The larger value in each lane.
    #[inline(always)]
    pub fn at_least(self, floor: Self) -> Self {
        self.zip_map(floor, T::at_least)
    }

    /// Whether any lane is below the same lane of `bound`.
    #[inline(always)]
    pub fn any_below(self, bound: Self) -> bool {
        let mut any = false;
        for (&x, &bound) in self.0.iter().zip(&bound.0) {
            any |= x < bound;
        }
        any
    }

    /// The numbers of the lanes that are above `bound`, with no branch for each lane to mispredict.
    #[inline(always)]
    pub(crate) fn lanes_above(self, bound: T) -> impl Iterator<Item = usize> {
        const { assert!(L <= 32) };
        let mut mask = 0u32;
        for (lane, &x) in self.0.iter().enumerate() {
            mask |= u32::from(x > bound) << lane;
        }
        core::iter::from_fn(move || {
            let lane = mask.trailing_zeros();
            mask &= mask.checked_sub(1)?;
            Some(lane as usize)
        })
    }

    /// `then` in the lanes where `self` is positive, and `otherwise` in the rest.
    #[inline(always)]
    pub fn select(self, then: Self, mut otherwise: Self) -> Self {
        for ((x, &test), &then) in otherwise.0.iter_mut().zip(&self.0).zip(&then.0) {
            *x = if test > T::ZERO { then } else { *x };
        }
        otherwise
    }

    /// A point of (0, 1) in each lane, from the high bits of a random word.
    #[inline(always)]
    pub(crate) fn open_unit(words: [u64; L]) -> Self {
        let mut values = Self::ZERO;
        for (value, word) in values.0.iter_mut().zip(words) {
            *value = T::open_unit(word);
        }
        keep_lanes_innermost();
        values
    }

    /// The nearest values in another precision.
    #[inline(always)]
    pub(crate) fn cast<U: Real>(self) -> Lanes<U, L> {
        let mut cast = Lanes::ZERO;
        for (to, from) in cast.0.iter_mut().zip(self.0) {
            *to = U::of(from.to_f64());
        }
        cast
    }

    /// The same numbers, for a function to return after a loop has added them up. Returned as they
    /// are, LLVM would keep them in the caller's memory throughout the loop.
    #[inline(always)]
    pub(crate) fn release(self) -> Self {
        self + T::ZERO
    }

    /// The magnitude of each lane.
    #[inline(always)]
    pub fn abs(self) -> Self {
        self.map(T::abs)
    }

    lanewise!(sqrt exp ln ln_1p asinh round);
}

/// Picks between two pointers to one function over lanes: `native`, for [`LANES`] of them, if that
/// is the width of `wanted`.
///
/// At that width `wanted` drops out of the program, so the function is linked only if something
/// has made a `native` pointer to it.
#[inline(always)]
pub(crate) fn native_or<F: Any + Copy>(native: &impl Any, wanted: F) -> F {
    (native as &dyn Any)
        .downcast_ref()
        .copied()
        .unwrap_or(wanted)
}

/// Copies a point into one lane of a point of lanes.
#[inline(always)]
pub(crate) fn set_lane<T: Real, const L: usize>(
    points: &mut [Lanes<T, L>],
    lane: usize,
    point: &[T],
) {
    for (lanes, &value) in points.iter_mut().zip(point) {
        lanes.set(lane, value);
    }
}

/// Copies the next `L` of `points`, or as many as are left, into the lanes. Returns how many.
#[inline(always)]
pub(crate) fn load_lanes<T: Real, const L: usize>(
    lanes: &mut [Lanes<T, L>],
    points: &mut impl Iterator<Item: AsRef<[T]>>,
) -> usize {
    let mut len = 0;
    for point in points.take(L) {
        set_lane(lanes, len, point.as_ref());
        len += 1;
    }
    len
}

/// [`load_lanes`] for `(weight, point)` pairs. Returns the weights, with zeros past the last.
#[inline(always)]
pub(crate) fn load_weighted<T: Real, const L: usize>(
    lanes: &mut [Lanes<T, L>],
    points: &mut impl Iterator<Item = (T, impl AsRef<[T]>)>,
) -> Lanes<T, L> {
    let mut weights = Lanes::ZERO;
    let mut points = weights
        .0
        .iter_mut()
        .zip(points)
        .map(|(slot, (weight, point))| {
            *slot = weight;
            point
        });
    load_lanes(lanes, &mut points);
    weights
}

/// Copies one lane of a point of lanes into a point.
#[inline(always)]
pub(crate) fn get_lane<T: Real, const L: usize>(
    points: &[Lanes<T, L>],
    lane: usize,
    point: &mut [T],
) {
    for (value, lanes) in point.iter_mut().zip(points) {
        *value = lanes.get(lane);
    }
}

macro_rules! operator {
    ($trait:ident $method:ident $assign_trait:ident $assign:ident) => {
        impl<T: Real, const L: usize> $trait for Lanes<T, L> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip_map(other, T::$method)
            }
        }
        impl<T: Real, const L: usize> $trait<T> for Lanes<T, L> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: T) -> Self {
                self.$method(Self::splat(other))
            }
        }
        impl<T: Real, const L: usize> $assign_trait for Lanes<T, L> {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                *self = (*self).$method(other);
            }
        }
        impl<T: Real, const L: usize> $assign_trait<T> for Lanes<T, L> {
            #[inline(always)]
            fn $assign(&mut self, other: T) {
                *self = (*self).$method(other);
            }
        }
    };
}

operator!(Add add AddAssign add_assign);
operator!(Sub sub SubAssign sub_assign);
operator!(Mul mul MulAssign mul_assign);
operator!(Div div DivAssign div_assign);

impl<T: Real, const L: usize> Neg for Lanes<T, L> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.map(T::neg)
    }
}
