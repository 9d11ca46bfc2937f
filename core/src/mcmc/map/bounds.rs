//! From the real line onto each parameter's domain.

use crate::mcmc::table::{Row, load, records, store};
use crate::prior::{Domain, Scale};
use crate::{Error, Lanes, Real, Stream, math};

/// The ends of each parameter's domain, and 1 if it is an integer.
pub struct Bounds<'m, T>(pub &'m mut [[T; 3]]);

enum Kind<T> {
    Free,
    /// The chain still has a coordinate for it, which follows a standard normal.
    Fixed(T),
    /// `edge + direction exp(y)`.
    Beyond {
        edge: T,
        direction: T,
    },
    /// A logistic curve.
    Between {
        low: T,
        high: T,
    },
}

impl<T: Real> Kind<T> {
    #[inline(always)]
    fn of(low: T, high: T) -> Self {
        match (low.is_finite(), high.is_finite()) {
            (false, false) => Self::Free,
            (true, false) => Self::Beyond {
                edge: low,
                direction: T::ONE,
            },
            (false, true) => Self::Beyond {
                edge: high,
                direction: -T::ONE,
            },
            (true, true) if low == high => Self::Fixed(low),
            (true, true) => Self::Between { low, high },
        }
    }
}

impl<'m, T: Real> Bounds<'m, T> {
    pub const fn len(dim: usize) -> usize {
        3 * dim
    }

    pub fn new(
        dim: usize,
        domain: &dyn Fn(usize) -> Domain<T>,
        memory: &mut &'m mut [T],
    ) -> Result<Self, Error> {
        let bounds = records(memory, dim);
        for (index, bound) in bounds.iter_mut().enumerate() {
            let Domain { low, high, scale } = domain(index);
            Error::require(low <= high, "the bounds of a parameter", "in order")?;
            // An integer is a real number, rounded.
            let half = T::of(0.5);
            let is_integer = scale == Scale::Integer && low < high;
            *bound = if is_integer {
                [low - half, high + half, T::ONE]
            } else {
                [low, high, T::ZERO]
            };
        }
        Ok(Self(bounds))
    }

    /// Moves the points into their domains. Returns the log Jacobian, which is not finite for a point
    /// that has overflowed or been rounded onto a bound.
    #[inline(always)]
    pub fn apply<const L: usize>(&self, points: &mut [Row<T>], group: usize) -> Lanes<T, L> {
        let (mut ln_jacobian, mut square) = (Lanes::ZERO, Lanes::ZERO);
        for (row, &[low, high, is_integer]) in points.iter_mut().zip(&*self.0) {
            let free = load::<T, L>(row, group);
            let mut value = free;
            match Kind::of(low, high) {
                Kind::Free => {}
                Kind::Fixed(fixed) => {
                    ln_jacobian -= free * free * T::of(0.5);
                    value = Lanes::splat(fixed);
                }
                Kind::Beyond { edge, direction } => {
                    value = free.exp() * direction + edge;
                    ln_jacobian += free + outside(value, low, high);
                }
                Kind::Between { low, high } => {
                    // Measured from the nearer end, where the precision is.
                    let odds = (-free.abs()).exp();
                    let margin = odds / (odds + T::ONE) * (high - low);
                    value = free.zip_map(margin, |y, margin| {
                        if y < T::ZERO {
                            low + margin
                        } else {
                            high - margin
                        }
                    });
                    ln_jacobian += (margin / (odds + T::ONE)).ln() + outside(value, low, high);
                }
            }
            if is_integer == T::ONE {
                value = value.round();
            }
            store(row, group, value);
            square += value * value;
        }
        // Leaves the user room to square a point.
        ln_jacobian + outside(square, -T::ONE, T::INFINITY)
    }

    /// The inverse for one parameter, with its log Jacobian. What rounding or fixing it has lost is
    /// drawn afresh. Not finite outside the domain.
    pub fn invert(&self, index: usize, mut value: T, stream: &mut Stream) -> (T, T) {
        let Some(&[low, high, is_integer]) = self.0.get(index) else {
            return (T::NAN, T::NAN);
        };
        if is_integer == T::ONE {
            let is_whole = value == math::round(value);
            value = if is_whole {
                value + (stream.unit::<T>() - T::of(0.5))
            } else {
                T::NAN
            };
        }
        match Kind::of(low, high) {
            Kind::Free => (value, T::ZERO),
            Kind::Fixed(fixed) => {
                let free = if value == fixed {
                    stream.standard_normal()
                } else {
                    T::NAN
                };
                (free, -free * free * T::of(0.5))
            }
            Kind::Beyond { edge, direction } => {
                let free = math::ln((value - edge) * direction);
                (free, free)
            }
            Kind::Between { low, high } => {
                let (below, above) = (value - low, high - value);
                (
                    math::ln(below / above),
                    math::ln(below * (above / (high - low))),
                )
            }
        }
    }
}

/// Zero strictly between the bounds, and minus infinity elsewhere.
#[inline(always)]
fn outside<T: Real, const L: usize>(value: Lanes<T, L>, low: T, high: T) -> Lanes<T, L> {
    value.map(|x| {
        if (low < x) & (x < high) {
            T::ZERO
        } else {
            -T::INFINITY
        }
    })
}
