//! The usual distributions, drawn from a [`Stream`].
//!
//! An argument out of range gives NaN, which the samplers count as a failed simulation.

use super::lanes::{LANES, Lanes};
use super::math::{self, ln_of_normal};
use super::normal::Polar;
use super::real::Real;
use super::simd;
use super::stream::Stream;

/// Below this mean, walking up the probabilities is faster than drawing a gamma variable.
const SMALL_MEAN: f64 = 24.0;

/// Marsaglia and Tsang's (2000) rejection sampler for a gamma law of shape 1 or more.
#[derive(Clone, Copy)]
pub(super) struct GammaProposal<T> {
    centre: T,
    slope: T,
}

impl<T: Real> GammaProposal<T> {
    #[inline(always)]
    pub(super) fn new(shape: T) -> Self {
        let centre = shape - T::of(1.0 / 3.0);
        Self {
            centre,
            slope: T::ONE / math::sqrt(T::of(9.0) * centre),
        }
    }

    /// The draw if a bound without logarithms accepts it, as it nearly always does, or else -1.
    ///
    /// With t = slope × normal, the log acceptance ratio is `3 centre (ln(1 + t) - t + t²/2 - t³/3)`.
    /// That remainder of the series is at least `-t⁴ / (4 min(1, 1 + t))`.
    #[inline(always)]
    pub(super) fn quick_attempt(self, normal: T, uniform: T) -> T {
        let ((root, cube), t) = (self.cube(normal), self.slope * normal);
        let shortfall = T::of(0.75) * self.centre * (t * t) * (t * t);
        if (T::ONE - uniform) * root.at_most(T::ONE) > shortfall {
            self.centre * cube
        } else {
            -T::ONE
        }
    }

    /// The draw, or -1 if it is rejected.
    #[inline(always)]
    pub(super) fn attempt(self, normal: T, uniform: T) -> T {
        let (root, cube) = self.cube(normal);
        let ln_ratio =
            T::of(0.5) * normal * normal + self.centre * (T::ONE - cube + ln_of_normal(cube));
        let accepted = (root > T::EPSILON) & (ln_of_normal(uniform) < ln_ratio);
        if accepted {
            self.centre * cube
        } else {
            -T::ONE
        }
    }

    #[inline(always)]
    fn cube(self, normal: T) -> (T, T) {
        let root = T::ONE + self.slope * normal;
        (root, root * root * root)
    }

    fn draw(self, rng: &mut Stream) -> T {
        loop {
            let (normal, uniform) = (rng.standard_normal::<T>(), rng.unit::<T>());
            let mut value = self.quick_attempt(normal, uniform);
            if value < T::ZERO {
                value = self.attempt(normal, uniform);
            }
            if value > T::ZERO {
                return value;
            }
        }
    }
}

impl Stream {
    /// Uniform on (0, 1), ends excluded.
    #[inline(always)]
    pub fn unit<T: Real>(&mut self) -> T {
        T::open_unit(self.word())
    }

    /// Uniform between `low` and `high`.
    #[inline(always)]
    pub fn uniform<T: Real>(&mut self, low: T, high: T) -> T {
        low + (high - low) * self.unit()
    }

    /// Uniform on `0..len`, for lengths below 2^32.
    #[inline]
    pub fn index(&mut self, len: usize) -> usize {
        ((u128::from(self.word()) * u128::from(len as u32)) >> 64) as usize
    }

    #[inline(always)]
    fn normal_pair<T: Real>(&mut self) -> [T; 2] {
        let words = Polar::<T, 1>::words(|| [self.word()]);
        let [Lanes([first]), Lanes([second])] = Polar::new(words).finish();
        [first, second]
    }

    /// Normal with mean 0 and standard deviation 1.
    #[inline]
    pub fn standard_normal<T: Real>(&mut self) -> T {
        let (bits, spare) = core::mem::take(&mut self.spare_normal);
        if bits == T::BITS {
            return T::from_word(spare);
        }
        let [first, second] = self.normal_pair::<T>();
        self.spare_normal = (T::BITS, second.to_word());
        first
    }

    /// Normal with this mean and standard deviation.
    #[inline]
    pub fn normal<T: Real>(&mut self, mean: T, sd: T) -> T {
        mean + sd * self.standard_normal()
    }

    /// Fills a slice with standard normals. From about six on, this is faster than single draws.
    pub fn fill_normal<T: Real>(&mut self, values: &mut [T]) {
        const PAIRS: usize = LANES.div_ceil(2);
        simd::run(
            #[inline(always)]
            || {
                let (pairs, odd) = values.as_chunks_mut::<2>();
                for chunk in pairs.chunks_mut(PAIRS) {
                    let (mut radial, mut angular) = ([0; PAIRS], [0; PAIRS]);
                    for (radial, angular) in radial.iter_mut().zip(&mut angular).take(chunk.len()) {
                        (*radial, *angular) = Polar::<T, 1>::words(|| self.word());
                    }
                    let [first, second] = Polar::<T, PAIRS>::new((radial, angular)).finish();
                    for (pair, (&x, &y)) in chunk.iter_mut().zip(first.0.iter().zip(&second.0)) {
                        *pair = [x, y];
                    }
                }
                if let [last] = odd {
                    [*last, _] = self.normal_pair();
                }
            },
        );
    }

    /// Exponential with this rate, whose mean is `1 / rate`.
    #[inline]
    pub fn exponential<T: Real>(&mut self, rate: T) -> T {
        let draw = -ln_of_normal(self.unit::<T>()) / rate;
        if rate >= T::ZERO { draw } else { T::NAN }
    }

    /// Gamma with this shape and rate, whose mean is `shape / rate`.
    pub fn gamma<T: Real>(&mut self, shape: T, rate: T) -> T {
        if !(shape > T::ZERO && shape.is_finite() && rate > T::ZERO) {
            return T::NAN;
        }
        if shape >= T::ONE {
            return GammaProposal::new(shape).draw(self) / rate;
        }
        let raised = GammaProposal::new(shape + T::ONE).draw(self);
        raised * math::exp(-self.exponential(shape)) / rate
    }

    /// Chi-square with these degrees of freedom.
    pub fn chi_square<T: Real>(&mut self, degrees: T) -> T {
        self.gamma(degrees * T::of(0.5), T::of(0.5))
    }

    /// Student's t with these degrees of freedom, centre 0 and scale 1.
    pub fn student_t<T: Real>(&mut self, degrees: T) -> T {
        self.standard_normal::<T>()
            * math::sqrt(degrees / self.chi_square(degrees).at_least(T::MIN_POSITIVE))
    }

    /// Beta, whose mean is `a / (a + b)`.
    pub fn beta<T: Real>(&mut self, a: T, b: T) -> T {
        // For tiny shapes a gamma draw can underflow to zero.
        let [x, y] = [a, b].map(|shape| self.gamma(shape, T::ONE).at_least(T::MIN_POSITIVE));
        x / (x + y)
    }

    /// A Poisson count with this mean, in O(log log mean).
    pub fn poisson<T: Real>(&mut self, mut mean: T) -> T {
        if !(mean >= T::ZERO && mean.is_finite()) {
            return T::NAN;
        }
        let mut count = T::ZERO;
        // The time of a Poisson process's k-th event is Gamma(k): jump to it, then count the rest.
        while mean > T::of(SMALL_MEAN) {
            let events = math::floor(mean);
            let time = self.gamma(events, T::ONE);
            if time > mean {
                return count + self.binomial(events - T::ONE, mean / time);
            }
            count += events;
            mean -= time;
        }
        count + self.invert(math::exp(-mean), |k| mean / (k + T::ONE))
    }

    /// The number of successes in a whole number of `trials`, in O(log log trials).
    pub fn binomial<T: Real>(&mut self, mut trials: T, mut chance: T) -> T {
        let whole = trials >= T::ZERO && trials.is_finite() && math::floor(trials) == trials;
        if !(whole && chance >= T::ZERO && chance <= T::ONE) {
            return T::NAN;
        }
        // The answer is always `count + sign Binomial(trials, chance)`.
        let (mut count, mut sign) = (T::ZERO, T::ONE);
        loop {
            if chance > T::of(0.5) {
                (count, sign, chance) = (count + sign * trials, -sign, T::ONE - chance);
            }
            if trials * chance <= T::of(SMALL_MEAN) {
                break;
            }
            // The k-th smallest of n uniforms is Beta(k, n + 1 - k), and settles one side of itself.
            let rank = math::floor(trials * chance);
            let split = self.beta(rank, trials + T::ONE - rank);
            if split > chance {
                (trials, chance) = (rank - T::ONE, chance / split);
            } else {
                count += sign * rank;
                (trials, chance) = (trials - rank, (chance - split) / (T::ONE - split));
            }
        }
        let odds = chance / (T::ONE - chance);
        let none = math::exp(trials * math::ln_1p(-chance));
        count + sign * self.invert(none, |k| odds * (trials - k) / (k + T::ONE))
    }

    /// Draws a count from P(0) and the ratios P(k + 1) / P(k).
    fn invert<T: Real>(&mut self, at_zero: T, ratio: impl Fn(T) -> T) -> T {
        loop {
            let (mut left, mut mass, mut count) = (self.unit::<T>(), at_zero, T::ZERO);
            // Rounding can leave a sliver above the total mass; a draw that lands there starts again.
            while mass > T::ZERO {
                if left <= mass {
                    return count;
                }
                left -= mass;
                mass *= ratio(count);
                count += T::ONE;
            }
        }
    }
}
