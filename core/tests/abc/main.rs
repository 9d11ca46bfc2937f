//! ABC-SMC through its public interface, against exact answers.

mod awkward;
mod endings;
mod exact;
mod learnt;
mod refined;
mod same_bits;

use agnesi::abc::{Abc, Classic, Model, Settings, Stop, table_len};
use agnesi::prior::{Prior, Uniform};
use agnesi::{Point, Real, Stream};

const NOISE_VARIANCE: f64 = 1.0 / 50.0;

/// The mean of 50 standard normal observations around `theta`.
fn gaussian<T: Real, const D: usize>(theta: &[T; D], rng: &mut Stream) -> [T; D] {
    theta.map(|t| rng.normal(t, T::of(NOISE_VARIANCE.sqrt())))
}

fn cube<T: Real, const D: usize>(edge: f64) -> Uniform<[T; D]> {
    Uniform::new([T::of(-edge); D], [T::of(edge); D]).unwrap()
}

fn classic<T: Real>(particles: usize) -> Settings<'static, T> {
    Settings::classic(particles, Classic::default())
}

fn both_methods<T: Real>(particles: usize) -> [Settings<'static, T>; 2] {
    [classic(particles), Settings::new(particles)]
}

/// Memory that is not zero, so that nothing can rely on it being so.
fn lend<T: Real>(len: usize) -> &'static mut [T] {
    vec![T::NAN; len].leak()
}

fn set_up<T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T>>(
    prior: P,
    observed: S,
    settings: Settings<'static, T>,
) -> Abc<'static, P, S> {
    let parameters = prior.sample(&mut Stream::new(0)).as_ref().len();
    let memory = lend(settings.memory_len(parameters, observed.as_ref().len()));
    Abc::new(prior, observed, settings, memory).unwrap()
}

fn with_table<T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T>>(
    abc: Abc<'static, P, S>,
    rows: usize,
) -> Abc<'static, P, S> {
    let len = table_len(
        rows,
        abc.mean().as_ref().len(),
        abc.observed().as_ref().len(),
    );
    abc.with_table(lend(len)).unwrap()
}

fn fit<T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T>>(
    prior: P,
    observed: S,
    settings: Settings<'static, T>,
    model: impl Model<P::Point, S>,
) -> (Stop, Abc<'static, P, S>) {
    let mut abc = set_up(prior, observed, settings);
    (abc.run(model).unwrap(), abc)
}

/// Checks the population's mean of `f` against its exact value, to four standard errors.
#[track_caller]
fn assert_mean<T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T>>(
    abc: &Abc<'_, P, S>,
    exact: f64,
    f: impl Fn(&P::Point) -> f64,
) {
    let values: Vec<_> = abc
        .particles()
        .map(|p| (p.weight.to_f64(), f(&p.theta)))
        .collect();
    let mean: f64 = values.iter().map(|(weight, value)| weight * value).sum();
    let error = values
        .iter()
        .map(|(weight, value)| (weight * (value - exact)).powi(2))
        .sum::<f64>()
        .sqrt();
    // A collapsed population would pass any check whose bound comes from its own weights.
    assert!(
        abc.generation().unwrap().ess.to_f64() > 200.0,
        "{:?}",
        abc.generation()
    );
    assert!(
        (mean - exact).abs() <= 4.0 * error,
        "{mean} ± {error}, not {exact}"
    );
}

/// Checks the weight of an event against its exact probability, to four binomial standard errors.
#[track_caller]
fn assert_share<P: Prior<Point: Point<Real = f64>>, S: Point<Real = f64>>(
    abc: &Abc<'_, P, S>,
    exact: f64,
    event: impl Fn(&P::Point) -> bool,
) {
    let share: f64 = abc
        .particles()
        .filter(|p| event(&p.theta))
        .map(|p| p.weight)
        .sum();
    let ess = abc.generation().unwrap().ess;
    let error = (exact * (1.0 - exact) / ess).sqrt();
    assert!(
        ess > 200.0 && (share - exact).abs() <= 4.0 * error,
        "{share} ± {error}, not {exact}"
    );
}
