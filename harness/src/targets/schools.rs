//! The eight schools of Rubin (1981), with mu ~ N(0, 25) and tau ~ half-Cauchy(5).

use agnesi::Lanes;

/// Each school's estimated effect and its standard error.
pub const SCHOOLS: [(f64, f64); 8] = [
    (28.0, 15.0),
    (8.0, 10.0),
    (-3.0, 16.0),
    (7.0, 11.0),
    (-1.0, 9.0),
    (1.0, 11.0),
    (18.0, 10.0),
    (12.0, 18.0),
];

pub const TAU_SCALE: f64 = 5.0;

/// Of mu, tau, and then either each true effect or its distance from mu in units of tau.
#[inline(always)]
pub fn ln_density<const L: usize>(x: &[[f64; L]], centred: bool) -> Lanes<f64, L> {
    let (mu, tau) = (Lanes(x[0]), Lanes(x[1]));
    let mut squares = mu * mu / 25.0;
    for (&school, (estimate, error)) in x[2..].iter().zip(SCHOOLS) {
        let school = Lanes(school);
        let (effect, z) = if centred {
            (school, (school - mu) / tau)
        } else {
            (mu + tau * school, school)
        };
        let residual = (effect - estimate) * (1.0 / error);
        squares += z * z + residual * residual;
    }
    let ln_scales = if centred { tau.ln() * 8.0 } else { Lanes::ZERO };
    squares * -0.5 - (tau * tau / (TAU_SCALE * TAU_SCALE)).ln_1p() - ln_scales
}
