//! Whole runs of the default against exact answers, tails included.

use agnesi::mcmc::{Chain, MAX_NECK_MISFIT, Posterior, Settings};
use agnesi::prior::{Independent, Marginal, Uniform};
use agnesi::{Real, Stream, math};
use statrs::distribution::{Beta, Binomial, ContinuousCDF, Discrete, Gamma};

use crate::support::{
    FITTED, Z_99, assert_share, funnel, in_both_precisions, memory, normal, radius, sample,
    student_t, take,
};

#[track_caller]
fn assert_normal<P>(draws: &[P], inefficiency: f64, standardised: impl Fn(&P) -> f64) {
    for (quantile, share) in [(-Z_99, 0.01), (0.0, 0.5), (Z_99, 0.99)] {
        assert_share(draws, inefficiency, share, |draw| {
            standardised(draw) < quantile
        });
    }
}

fn the_radius_has_its_exact_quantiles<T: Real>() {
    for (nu, quantiles) in [
        (1.0, [0.99779, 4.51875, 246.0863]),
        (3.0, [1.23539, 3.43994, 16.50113]),
        (10.0, [1.43604, 3.16228, 6.96358]),
        (f64::INFINITY, [1.59944, 3.05644, 4.81760]),
    ] {
        let target = |x: &[T; 10]| {
            if nu.is_finite() {
                student_t(nu, x)
            } else {
                normal(x)
            }
        };
        let draws = sample([T::ONE; 10], Settings::new(), 100_000, target);
        for (quantile, share) in quantiles.into_iter().zip([0.01, 0.5, 0.99]) {
            assert_share(&draws, FITTED, share, |x| radius(x) < quantile);
        }
    }
}

fn the_neck_of_a_funnel_is_right_in_any_order<T: Real>() {
    for place in [0, 4, 9] {
        let draws = sample([T::ONE; 10], Settings::new(), 100_000, |x: &[T; 10]| {
            funnel(place, x)
        });
        assert_normal(&draws, FITTED, |x| x[place] / 3.0);
        assert_normal(&draws, FITTED, |x| x[1] / (0.5 * x[place]).exp());
    }
}

fn a_posterior_a_ten_thousandth_as_wide_as_its_prior_is_right<T: Real>() {
    let prior = Uniform::new([T::of(-10.0); 3], [T::of(10.0); 3]).unwrap();
    let (centre, sd) = ([1.5, -0.5, 9.0], 20.0 / 12f64.sqrt() * 1e-4);
    let likelihood = |x: &[T; 3]| normal(&[0, 1, 2].map(|i| (x[i] - T::of(centre[i])) / T::of(sd)));
    let mut memory = memory();
    let mut chain = Chain::within(&prior, [T::ZERO; 3], Settings::new(), &mut memory).unwrap();
    let draws = take(&mut chain, 100_000, Posterior::new(&prior, likelihood));
    for i in 0..3 {
        assert_normal(&draws, FITTED, |x| (x[i] - centre[i]) / sd);
    }
}

fn bounded_positive_integer_and_fixed_parameters_follow_their_posteriors<T: Real>() {
    let marginals = [
        Marginal::beta(T::of(0.5), T::of(2.0)),
        Marginal::gamma(T::of(2.0), T::of(3.0)),
        Marginal::integer_uniform(T::ONE, T::of(40.0)),
        Marginal::fixed(T::of(7.0)),
    ];
    let prior = Independent::new(marginals.map(Result::unwrap));
    // Ten successes in n trials, each with chance one half.
    let chances: Vec<_> = (0..=40)
        .map(|n| Binomial::new(0.5, n).unwrap().pmf(10))
        .collect();
    let likelihood = |x: &[T; 4]| T::of(chances[x[2].to_usize()].ln());
    let mut memory = memory();
    let mut chain = Chain::within(
        &prior,
        [0.5, 1.0, 20.0, 7.0].map(T::of),
        Settings::new(),
        &mut memory,
    )
    .unwrap();
    let draws = take(&mut chain, 100_000, Posterior::new(&prior, likelihood));
    assert!(draws.iter().all(|x| x[2].fract() == 0.0 && x[3] == 7.0));
    let (beta, gamma) = (Beta::new(0.5, 2.0).unwrap(), Gamma::new(2.0, 3.0).unwrap());
    for edge in [1e-4, 0.1, 0.8] {
        assert_share(&draws, 4.0, beta.cdf(edge), |x| x[0] < edge);
    }
    for edge in [0.05, 0.5, 2.0] {
        assert_share(&draws, 4.0, gamma.cdf(edge), |x| x[1] < edge);
    }
    for n in [12, 20, 33] {
        assert_share(&draws, 4.0, chances[n] / chances.iter().sum::<f64>(), |x| {
            x[2] == n as f64
        });
    }
}

fn tempering_weighs_two_modes<T: Real>() {
    let target = |x: &[T; 3]| {
        let tilt = T::of(5.0) * x[0];
        normal(x) + math::ln_add_exp(math::ln(T::of(0.3)) - tilt, math::ln(T::of(0.7)) + tilt)
    };
    let draws = sample(
        [T::of(5.0); 3],
        Settings::new().temperatures(6),
        30_000,
        target,
    );
    assert_share(&draws, 12.0, 0.3, |x| x[0] < 0.0);
    assert_normal(&draws, 4.0, |x| x[0].abs() - 5.0);
}

fn a_start_at_norm_1e6_finds_the_mass<T: Real>() {
    let start = [T::of(1e6 / 10f64.sqrt()); 10];
    let draws = sample(start, Settings::new(), 50_000, |x: &[T; 10]| normal(x));
    assert_normal(&draws, FITTED, |x| x[0]);
    let draws = sample(start, Settings::new(), 50_000, |x: &[T; 10]| {
        student_t(3.0, x)
    });
    assert_share(&draws, FITTED, 0.99, |x| x[0] < 4.540703);
}

fn units_from_1e_minus_9_to_1e9_do_not_matter<T: Real>() {
    let units = [1e-9, 1e9, 1.0, 1e-4];
    let target = |x: &[T; 4]| normal(&[0, 1, 2, 3].map(|i| x[i] / T::of(units[i]) - T::of(3.0)));
    let draws = sample([T::ZERO; 4], Settings::new(), 50_000, target);
    for i in 0..4 {
        assert_normal(&draws, FITTED, |x| x[i] / units[i] - 3.0);
    }
}

fn a_kernel_of_the_users_can_take_turns_with_ours<T: Real>() {
    // Two modes that our kernel never crosses, and a reflection that does.
    let mut target = |&[x]: &[T; 1]| normal(&[x.abs() - T::of(1000.0)]);
    let (mut memory, mut stream) = (memory(), Stream::new(1));
    let mut chain = Chain::new(
        [T::of(1000.0)],
        Settings::new().method(agnesi::mcmc::Method::Rwm),
        &mut memory,
    )
    .unwrap();
    let draws: Vec<_> = (0..100_000)
        .map(|_| {
            let [x] = *chain.draw(&mut target).unwrap().point;
            if stream.unit::<f64>() < 0.5 {
                chain.move_to(&[-x], target(&[-x])).unwrap();
            }
            x.to_f64()
        })
        .collect();
    assert_share(&draws, 1.0, 0.5, |&x| x < 0.0);
    assert_normal(&draws, 8.0, |x| x.abs() - 1000.0);
}

in_both_precisions!(
    the_radius_has_its_exact_quantiles,
    the_neck_of_a_funnel_is_right_in_any_order,
    a_posterior_a_ten_thousandth_as_wide_as_its_prior_is_right,
    bounded_positive_integer_and_fixed_parameters_follow_their_posteriors,
    tempering_weighs_two_modes,
    a_start_at_norm_1e6_finds_the_mass,
    units_from_1e_minus_9_to_1e9_do_not_matter,
    a_kernel_of_the_users_can_take_turns_with_ours,
);

#[test]
fn a_neck_is_reported_only_if_the_map_cannot_follow_it() {
    let neck_misfit = |wiggle: f64| {
        let mut memory = memory();
        let mut chain = Chain::new([1.0; 10], Settings::new(), &mut memory).unwrap();
        take(&mut chain, 1, |x: &[f64; 10]| {
            let mut straight = x.map(|value| value - wiggle * x[0].sin());
            straight[0] = x[0];
            funnel(0, &straight)
        });
        chain.report().neck_misfit
    };
    assert!(neck_misfit(0.0) < MAX_NECK_MISFIT && neck_misfit(1.0) > MAX_NECK_MISFIT);
}
