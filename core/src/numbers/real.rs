//! The two floating-point types behind one trait.

use core::fmt::{Debug, Display};
use core::iter::Sum;
use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

/// `f32` or `f64`. The functions on it are in [`math`](crate::math).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `f32` or `f64`",
    note = "write counts as floats too: `3.0`, or `n as f64`"
)]
pub trait Real:
    Representation
    + Storable
    + Copy
    + Debug
    + Default
    + Display
    + PartialOrd
    + Send
    + Sync
    + 'static
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
    + Sum
{
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// Positive infinity.
    const INFINITY: Self;
    /// Not a number.
    const NAN: Self;
    /// The gap between 1 and the next number.
    const EPSILON: Self;
    /// The smallest positive normal number.
    const MIN_POSITIVE: Self;
    /// The largest finite number.
    const MAX: Self;
    /// The width of the type: 32 or 64.
    const BITS: u32;

    /// The nearest value to a constant. Free for literals.
    fn of(constant: f64) -> Self;
    /// The nearest value to a length.
    fn from_usize(count: usize) -> Self;
    /// The nearest value to a count.
    fn from_u64(count: u64) -> Self;
    /// Rounds toward zero and saturates; NaN gives 0.
    fn to_u64(self) -> u64;
    /// As [`Real::to_u64`], but saturating at `u32::MAX` whatever the pointer width.
    fn to_usize(self) -> usize;
    /// The same value, exactly.
    fn to_f64(self) -> f64;
    /// The IEEE 754 bits, zero-extended.
    fn to_word(self) -> u64;
    /// The inverse of [`Real::to_word`].
    fn from_word(word: u64) -> Self;
    /// The magnitude.
    fn abs(self) -> Self;

    /// Neither infinite nor NaN.
    #[inline(always)]
    fn is_finite(self) -> bool {
        self.abs() < Self::INFINITY
    }

    /// Whether this is NaN.
    #[inline(always)]
    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }

    /// The larger of the two, or NaN if `self` is. Unlike `max`, it treats signed zeros alike on
    /// every target.
    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        if self < floor { floor } else { self }
    }

    /// The smaller of the two, or NaN if `self` is.
    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        if self > ceiling { ceiling } else { self }
    }
}

/// What checkpoints need of a number.
#[cfg(feature = "checkpoint")]
pub trait Storable: serde::Serialize + serde::de::DeserializeOwned {}

/// Nothing, without checkpoints.
#[cfg(not(feature = "checkpoint"))]
pub trait Storable {}

/// What depends on the layout of the bits. Not exported, which seals [`Real`].
pub trait Representation: Sized {
    /// The largest exponent.
    const BIAS: f64;

    /// `(m, e)` with `self = m 2^e` and `m` in `[sqrt(1/2), sqrt(2))`, for a positive normal number.
    fn split_exponent(self) -> (Self, Self);
    /// `2^self`, for an integer within the range of exponents.
    fn power_of_two(self) -> Self;
    /// A point of (0, 1), from the high bits of a random word.
    fn open_unit(word: u64) -> Self;
    fn square_root(self) -> Self;
    fn round_down(self) -> Self;
    fn ln_gamma(self) -> Self;
}

macro_rules! real {
    ($float:ident, $word:ident) => {
        impl Storable for $float {}

        impl Real for $float {
            const ZERO: Self = 0.0;
            const ONE: Self = 1.0;
            const INFINITY: Self = $float::INFINITY;
            const NAN: Self = $float::NAN;
            const EPSILON: Self = $float::EPSILON;
            const MIN_POSITIVE: Self = $float::MIN_POSITIVE;
            const MAX: Self = $float::MAX;
            const BITS: u32 = $word::BITS;

            #[inline(always)]
            fn of(constant: f64) -> Self {
                constant as Self
            }
            #[inline(always)]
            fn from_usize(count: usize) -> Self {
                count as Self
            }
            #[inline(always)]
            fn from_u64(count: u64) -> Self {
                count as Self
            }
            #[inline(always)]
            fn to_u64(self) -> u64 {
                self as u64
            }
            #[inline(always)]
            fn to_usize(self) -> usize {
                self as u32 as usize
            }
            #[inline(always)]
            fn to_f64(self) -> f64 {
                self.into()
            }
            #[inline(always)]
            fn to_word(self) -> u64 {
                self.to_bits().into()
            }
            #[inline(always)]
            fn from_word(word: u64) -> Self {
                Self::from_bits(word as $word)
            }
            #[inline(always)]
            fn abs(self) -> Self {
                $float::abs(self)
            }
        }

        const _: () = {
            const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
            const ONE: $word = (1.0 as $float).to_bits();
            // Adding this leaves a small integer in the low bits. AVX2 has no conversion between
            // 64-bit integers and floats, so a cast would not vectorise.
            const SHIFTER: $float = 1.0 / $float::EPSILON;

            impl Representation for $float {
                const BIAS: f64 = ($float::MAX_EXP - 1) as f64;

                #[inline(always)]
                fn split_exponent(self) -> (Self, Self) {
                    const LOWEST: $word = core::$float::consts::FRAC_1_SQRT_2.to_bits();
                    let bits = self.to_bits().wrapping_add(ONE - LOWEST);
                    let fraction = bits & ((1 << FRACTION_BITS) - 1);
                    let shifted = Self::from_bits(SHIFTER.to_bits() | bits >> FRACTION_BITS);
                    (
                        Self::from_bits(fraction + LOWEST),
                        shifted - (SHIFTER + Self::BIAS as Self),
                    )
                }
                #[inline(always)]
                fn power_of_two(self) -> Self {
                    Self::from_bits(
                        (self + (SHIFTER + Self::BIAS as Self)).to_bits() << FRACTION_BITS,
                    )
                }
                #[inline(always)]
                fn open_unit(word: u64) -> Self {
                    let fraction = (word >> (64 - FRACTION_BITS)) as $word;
                    Self::from_bits(ONE | fraction) - (1.0 - $float::EPSILON / 2.0)
                }
                #[inline(always)]
                fn square_root(self) -> Self {
                    // Both round correctly, so the bits agree; only std's vectorises.
                    #[cfg(all(feature = "simd", any(unix, windows)))]
                    return self.sqrt();
                    #[cfg(not(all(feature = "simd", any(unix, windows))))]
                    return libm::Libm::<$float>::sqrt(self);
                }
                #[inline]
                fn round_down(self) -> Self {
                    libm::Libm::<$float>::floor(self)
                }
                #[inline]
                fn ln_gamma(self) -> Self {
                    libm::Libm::<$float>::lgamma(self)
                }
            }
        };
    };
}

real!(f32, u32);
real!(f64, u64);
