//! The closed forms behind the Cauchy kernel (Sturrock and Shahrezaei, 2026).
//!
//! Random-walk results are for the target N(0, I) and a step of `length` / √d per coordinate.
//! A Cauchy step is a Normal step divided by |z|, with one standard normal z for the whole vector.

use std::fmt;

use agnesi::math::{exp, ln, sqrt};
use statrs::function::{beta::beta_reg, gamma::gamma_lr};

/// The step length that suits a Normal random walk, as usually quoted.
pub const USUAL_LENGTH: f64 = 2.38;

/// The law of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Multivariate normal.
    Normal,
    /// Multivariate t with one degree of freedom.
    Cauchy,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl Step {
    /// Both laws, in the order that tables list them.
    pub const BOTH: [Self; 2] = [Self::Normal, Self::Cauchy];

    /// Averages a result for Normal steps over this law's random length.
    fn average(self, length: f64, for_normal: impl Fn(f64) -> f64) -> f64 {
        match self {
            Self::Normal => for_normal(length),
            Self::Cauchy => chi_mean(1, |z| for_normal(length / z)),
        }
    }

    /// The Metropolis acceptance rate as the dimension grows without bound.
    pub fn limiting_acceptance(self, length: f64) -> f64 {
        self.average(length, |l| two_sided_tail(l / 2.0))
    }

    /// The expected squared jump as the dimension grows without bound.
    pub fn limiting_jump(self, length: f64) -> f64 {
        self.average(length, |l| l * l * two_sided_tail(l / 2.0))
    }

    /// The Metropolis acceptance rate in `dim` dimensions.
    pub fn acceptance(self, length: f64, dim: usize) -> f64 {
        // For a Normal step this is P(|t| > l / 2), with `dim` degrees of freedom.
        let d = dim as f64;
        self.average(length, |l| beta_reg(d / 2.0, 0.5, d / (d + l * l / 4.0)))
    }

    /// The length with the largest [`limiting_jump`](Self::limiting_jump).
    pub fn best_length(self) -> f64 {
        root(1.0, 4.0, |l| {
            self.limiting_jump(l + 1e-4) - self.limiting_jump(l - 1e-4)
        })
    }

    /// The chance that a step with scale matrix `inflation` × I is shorter than `radius`.
    pub fn shorter_than(self, radius: f64, inflation: f64, dim: usize) -> f64 {
        self.average(sqrt(inflation), |sd| {
            chi_square_cdf(dim, (radius / sd) * (radius / sd))
        })
    }

    /// The share of a standard normal population that contributes to one importance weight:
    /// E\[K\]² / E\[K²\] over pairs, for a kernel K with scale matrix `inflation` × I.
    pub fn contributing_share(self, inflation: f64, dim: usize) -> f64 {
        let (d, r) = (dim as f64, 2.0 / inflation);
        match self {
            Self::Normal => exp(d / 2.0 * ln((1.0 + 2.0 * r) / ((1.0 + r) * (1.0 + r)))),
            Self::Cauchy => {
                let moment = |power: f64| chi_mean(dim, |x| exp(-power * ln(1.0 + r * x * x)));
                let mean = moment((d + 1.0) / 2.0);
                mean * mean / moment(d + 1.0)
            }
        }
    }
}

/// A lower bound on the limiting Cauchy acceptance when the usual step is `stretch` times too long.
pub fn cauchy_acceptance_bound(stretch: f64) -> f64 {
    two_sided_tail(stretch) * Step::Normal.limiting_acceptance(USUAL_LENGTH)
}

/// The stretch of the usual step beyond which the Cauchy step has more of `merit` than the Normal.
pub fn crossover(merit: fn(Step, f64) -> f64) -> f64 {
    root(1.0, 4.0, |stretch| {
        merit(Step::Normal, stretch * USUAL_LENGTH) - merit(Step::Cauchy, stretch * USUAL_LENGTH)
    })
}

/// The overscale of the exact ABC posterior of a Gaussian model with a sufficient summary.
///
/// `tolerance` is in posterior standard deviations (η).
pub fn overscale(tolerance: f64, dim: usize) -> f64 {
    2.0 * (1.0 + tolerance * tolerance / (dim as f64 + 2.0))
}

/// The chance that the same model is accepted at `distance` from the posterior's centre: a
/// noncentral chi-square distribution function, summed as a Poisson mixture.
pub fn abc_acceptance(tolerance: f64, distance: f64, dim: usize) -> f64 {
    let rate = distance * distance / 2.0;
    if rate == 0.0 {
        return chi_square_cdf(dim, tolerance * tolerance);
    }
    let terms = (rate + 10.0 * sqrt(rate)) as usize + 30;
    (0..terms)
        .map(|k| {
            let poisson = exp(k as f64 * ln(rate) - rate - libm::lgamma(k as f64 + 1.0));
            poisson * chi_square_cdf(dim + 2 * k, tolerance * tolerance)
        })
        .sum()
}

/// P(|z| > x) for a standard normal z.
fn two_sided_tail(x: f64) -> f64 {
    libm::erfc(x * std::f64::consts::FRAC_1_SQRT_2)
}

fn chi_square_cdf(dof: usize, x: f64) -> f64 {
    if x > 0.0 {
        gamma_lr(dof as f64 / 2.0, x / 2.0)
    } else {
        0.0
    }
}

/// The mean of `f` over the length of a standard normal vector.
fn chi_mean(dim: usize, f: impl Fn(f64) -> f64) -> f64 {
    let d = dim as f64;
    let ln_norm = (d / 2.0 - 1.0) * std::f64::consts::LN_2 + libm::lgamma(d / 2.0);
    let integrand = |x: f64| f(x) * exp((d - 1.0) * ln(x) - x * x / 2.0 - ln_norm);
    // Unit panels and no absolute target, since some of these means are as small as 1e-20.
    (0..sqrt(d) as u32 + 12)
        .map(f64::from)
        .map(|from| quadrature::integrate(integrand, from, from + 1.0, 0.0).integral)
        .sum()
}

/// Where `f`, positive at `low` and negative at `high`, crosses zero.
fn root(mut low: f64, mut high: f64, f: impl Fn(f64) -> f64) -> f64 {
    while high - low > 1e-9 {
        let middle = low.midpoint(high);
        *(if f(middle) > 0.0 { &mut low } else { &mut high }) = middle;
    }
    low
}
