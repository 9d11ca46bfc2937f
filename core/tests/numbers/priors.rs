use agnesi::prior::{Marginal, Uniform};
use agnesi::{Error, Stream};
use statrs::distribution::{self as law, Continuous, ContinuousCDF};

use crate::assert_follows;

fn check(
    name: &str,
    marginal: Result<Marginal<f64>, Error>,
    cdf: impl Fn(f64) -> f64,
    ln_pdf: impl Fn(f64) -> f64,
) {
    let (marginal, mut rng) = (marginal.unwrap(), Stream::new(3));
    let draws: Vec<f64> = (0..100_000).map(|_| marginal.sample(&mut rng)).collect();
    let constant = |x| marginal.ln_density(x) - ln_pdf(x);
    assert!(
        draws[..100]
            .iter()
            .all(|&x| (constant(x) - constant(draws[0])).abs() < 1e-9),
        "{name}"
    );
    assert_follows(name, draws, cdf);
}

fn check_law(
    name: &str,
    marginal: Result<Marginal<f64>, Error>,
    law: impl ContinuousCDF<f64, f64> + Continuous<f64, f64>,
) {
    check(name, marginal, |x| law.cdf(x), |x| law.ln_pdf(x));
}

#[test]
fn each_family_draws_from_its_density() {
    check_law(
        "uniform",
        Marginal::uniform(-1.0, 3.0),
        law::Uniform::new(-1.0, 3.0).unwrap(),
    );
    check_law(
        "normal",
        Marginal::normal(1.0, 2.0),
        law::Normal::new(1.0, 2.0).unwrap(),
    );
    check_law(
        "log-normal",
        Marginal::log_normal(-1.0, 0.5),
        law::LogNormal::new(-1.0, 0.5).unwrap(),
    );
    check_law(
        "exponential",
        Marginal::exponential(4.0),
        law::Exp::new(4.0).unwrap(),
    );
    check_law(
        "gamma",
        Marginal::gamma(3.0, 0.5),
        law::Gamma::new(3.0, 0.5).unwrap(),
    );
    check_law(
        "beta",
        Marginal::beta(0.8, 2.0),
        law::Beta::new(0.8, 2.0).unwrap(),
    );
    check_law(
        "t",
        Marginal::student_t(3.0, 1.0, 2.0),
        law::StudentsT::new(1.0, 2.0, 3.0).unwrap(),
    );
    let cauchy = law::Cauchy::new(0.0, 5.0).unwrap();
    check(
        "half-Cauchy",
        Marginal::half_cauchy(5.0),
        |x| 2.0 * cauchy.cdf(x) - 1.0,
        |x| cauchy.ln_pdf(x),
    );
    check(
        "log-uniform",
        Marginal::log_uniform(1e-3, 10.0),
        |x| (x.log10() + 3.0) / 4.0,
        |x| -x.ln(),
    );
    check(
        "integer",
        Marginal::integer_uniform(1.0, 40.0),
        |x| x / 40.0,
        |_| 0.0,
    );
}

#[test]
fn there_is_no_density_outside_the_support() {
    let integers = Marginal::integer_uniform(1.0, 4.0).unwrap();
    for value in [0.0, 1.5, 5.0, f64::NAN] {
        assert_eq!(integers.ln_density(value), f64::NEG_INFINITY);
    }
    assert_eq!(
        Marginal::gamma(0.5, 1.0).unwrap().ln_density(0.0),
        f64::NEG_INFINITY
    );
}

#[test]
fn bad_arguments_are_refused_by_name() {
    let messages = [
        (Uniform::new([1.0], [0.0]).err(), "low must be at most high"),
        (
            Uniform::new([0.0], [f64::INFINITY]).err(),
            "low and high must be finite",
        ),
        (Marginal::normal(0.0, 0.0).err(), "sd must be positive"),
        (
            Marginal::log_uniform(0.0, 1.0).err(),
            "low must be positive",
        ),
        (
            Marginal::integer_uniform(0.5, 3.0).err(),
            "low and high must be whole",
        ),
    ];
    for (error, start) in messages {
        assert!(error.unwrap().to_string().starts_with(start), "{error:?}");
    }
}
