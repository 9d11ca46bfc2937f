//! The default distance needs no scaling by the user.

use agnesi::Stream;
use agnesi::abc::{Distance, Settings, Stop};
use agnesi::prior::Uniform;

use crate::{NOISE_VARIANCE, assert_mean, assert_share, cube, gaussian, set_up, with_table};

/// Three informative summaries and ten of pure noise, in units from 1e-6 to 1e6.
pub fn buried_in_noise(theta: &[f64; 3], rng: &mut Stream) -> [f64; 13] {
    let signal = gaussian(theta, rng);
    std::array::from_fn(|index| {
        let value = signal
            .get(index)
            .copied()
            .unwrap_or_else(|| rng.standard_normal());
        value * 10f64.powi((5 * index as i32) % 13 - 6)
    })
}

#[test]
fn summaries_of_pure_noise_in_wild_units_do_not_spoil_the_particles() {
    let widths = [Distance::Learnt, Distance::Scaled].map(|distance| {
        let settings = Settings::new(2000).budget(100_000).distance(distance);
        let mut abc = with_table(set_up(cube(10.0), [0.0; 13], settings), 20_000);
        abc.run(buried_in_noise).unwrap();
        (abc.sd().iter().map(|sd| sd * sd).sum::<f64>() / (3.0 * NOISE_VARIANCE)).sqrt()
    });
    assert!(
        (0.9..1.1).contains(&widths[0]) && widths[1] > 5.0,
        "{widths:?}"
    );
}

#[test]
fn a_learnt_distance_keeps_mirrored_modes() {
    let simulate = |&[a, b]: &[f64; 2], rng: &mut Stream| gaussian(&[a.abs(), b], rng);
    let mut abc = with_table(
        set_up(cube(10.0), [3.0, 0.0], Settings::new(2000).budget(200_000)),
        20_000,
    );
    abc.run(simulate).unwrap();
    assert_share(&abc, 0.5, |&[a, _]| a > 0.0);
    assert_mean(&abc, 2.0 * NOISE_VARIANCE, |&[a, b]| {
        (a.abs() - 3.0).powi(2) + b * b
    });
}

#[test]
fn a_learnt_distance_reaches_an_exact_match() {
    let mut abc = with_table(
        set_up(
            Uniform::new([0.0], [50.0]).unwrap(),
            [10.0],
            Settings::new(2000),
        ),
        20_000,
    );
    assert_eq!(
        abc.run(|&[rate]: &[f64; 1], rng: &mut Stream| [rng.poisson(rate)]),
        Ok(Stop::Tolerance)
    );
    assert!(abc.particles().all(|particle| particle.summaries == [10.0]));
    assert_mean(&abc, 11.0, |&[rate]| (rate - 11.0).powi(2));
}

#[test]
fn a_learnt_distance_without_a_table_is_refused_before_any_simulation() {
    let mut abc = set_up(
        cube(1.0),
        [0.0],
        Settings::new(100).distance(Distance::Learnt),
    );
    let error = abc
        .run(|_: &[f64; 1], _: &mut Stream| unreachable!())
        .unwrap_err();
    assert!(error.to_string().contains("unless a table is lent"));
}
