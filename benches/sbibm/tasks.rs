//! The simulators of seven sbibm tasks (Lueckmann et al. 2021), as of sbibm 1.1.0.

use std::array::from_fn;
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use agnesi::Stream;

pub fn two_moons(&[a, b]: &[f64; 2], rng: &mut Stream) -> [f64; 2] {
    let (sine, cosine) = rng.uniform(-FRAC_PI_2, FRAC_PI_2).sin_cos();
    let radius = rng.normal(0.1, 0.01);
    [
        radius * cosine + 0.25 - (a + b).abs() * FRAC_1_SQRT_2,
        radius * sine + (b - a) * FRAC_1_SQRT_2,
    ]
}

pub fn gaussian_mixture(theta: &[f64; 2], rng: &mut Stream) -> [f64; 2] {
    let sd = if rng.unit::<f64>() < 0.5 { 1.0 } else { 0.1 };
    theta.map(|mean| rng.normal(mean, sd))
}

pub fn gaussian_linear(theta: &[f64; 10], rng: &mut Stream) -> [f64; 10] {
    theta.map(|mean| rng.normal(mean, 0.1f64.sqrt()))
}

/// "Simple likelihood, complex posterior": four points from one bivariate normal.
pub fn slcp(&[mean_u, mean_v, a, b, c]: &[f64; 5], rng: &mut Stream) -> [f64; 8] {
    const JITTER: f64 = 1e-6;
    let sd_u = (a.powi(4) + JITTER).sqrt();
    let shared = c.tanh() * (a * b).powi(2) / sd_u;
    let own = (b.powi(4) + JITTER - shared * shared).sqrt();
    let points: [[f64; 2]; 4] = from_fn(|_| {
        let z = rng.normal(0.0, 1.0);
        [mean_u + sd_u * z, rng.normal(mean_v + shared * z, own)]
    });
    from_fn(|i| points[i / 2][i % 2])
}

/// Infected people among 1000 tested, every 17 days of an epidemic.
pub fn sir(&[contact, recovery]: &[f64; 2], rng: &mut Stream) -> [f64; 10] {
    const FIRST_CASE: f64 = 1e-6;
    let rates =
        |[susceptible, infected]: [f64; 2]| [-contact * infected, contact * susceptible - recovery];
    solve(rates, [1.0 - FIRST_CASE, FIRST_CASE], 17.0)
        .map(|[_, infected]| rng.binomial(1000.0, infected.clamp(0.0, 1.0)))
}

/// Ten noisy counts of prey, then ten of predators.
pub fn lotka_volterra(&[alpha, beta, gamma, delta]: &[f64; 4], rng: &mut Stream) -> [f64; 20] {
    let rates = |[prey, predators]: [f64; 2]| [alpha - beta * predators, delta * prey - gamma];
    let states = solve(rates, [30.0, 1.0], 2.1);
    from_fn(|i| states[i % 10][i / 10].clamp(1e-10, 1e4) * rng.normal(0.0f64, 0.1).exp())
}

/// Ten states, `interval` apart, of two populations with these growth rates per head.
///
/// Runge-Kutta steps on the logarithms keep a population positive however far it crashes.
fn solve(rates: impl Fn([f64; 2]) -> [f64; 2], start: [f64; 2], interval: f64) -> [[f64; 2]; 10] {
    const STEPS: u32 = 50;
    let step = interval / f64::from(STEPS);
    let mut ln_state = start.map(f64::ln);
    from_fn(|index| {
        for _ in 0..if index == 0 { 0 } else { STEPS } {
            let ahead = |slope: [f64; 2], time: f64| {
                rates(from_fn(|i| (ln_state[i] + time * slope[i]).exp()))
            };
            let k1 = ahead([0.0; 2], 0.0);
            let k2 = ahead(k1, step / 2.0);
            let k3 = ahead(k2, step / 2.0);
            let k4 = ahead(k3, step);
            ln_state =
                from_fn(|i| ln_state[i] + step / 6.0 * (k1[i] + 2.0 * (k2[i] + k3[i]) + k4[i]));
        }
        ln_state.map(f64::exp)
    })
}
