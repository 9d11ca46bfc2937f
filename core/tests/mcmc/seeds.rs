//! Warm-up is random, so a fault in it may show in only one run of fifty. These tests hold every one
//! of many short runs to its standard error.

use agnesi::mcmc::{Chain, MAX_NECK_MISFIT, Settings};

use crate::support::{FITTED, Z_99, assert_share, funnel, memory, normal, student_t, take};

/// `is_in_tail` must hold for 2% of the target's mass.
#[track_caller]
fn assert_every_seed_is_right(
    target: impl Fn(&[f64; 2]) -> f64,
    inefficiency: f64,
    is_in_tail: impl Fn(&[f64; 2]) -> bool,
) {
    let mut memory = memory();
    for seed in 0..200 {
        let mut chain = Chain::new([0.0; 2], Settings::new().seed(seed), &mut memory).unwrap();
        let draws = take(&mut chain, 10_000, &target);
        assert_share(&draws, inefficiency, 0.02, &is_in_tail);
        assert!(chain.report().neck_misfit < MAX_NECK_MISFIT, "seed {seed}");
    }
}

/// Taken in the wrong order, a banana looks like a funnel.
#[test]
fn a_banana_is_right_in_either_order() {
    assert_every_seed_is_right(
        |&[a, b]| normal(&[a, 2.0 * (b - a * a)]),
        FITTED,
        |&[a, _]| a.abs() > Z_99,
    );
    assert_every_seed_is_right(
        |&[b, a]| normal(&[a, b - 0.5 * a * a]),
        FITTED,
        |&[_, a]| a.abs() > Z_99,
    );
}

#[test]
fn a_narrow_ridge_is_right_and_is_not_taken_for_a_neck() {
    assert_every_seed_is_right(
        |&[a, b]| normal(&[a - 1.0, 3.0 * (b - a * a)]),
        FITTED,
        |&[a, _]| (a - 1.0).abs() > Z_99,
    );
}

#[test]
fn a_funnel_is_right() {
    assert_every_seed_is_right(|x| funnel(1, x), FITTED, |&[_, v]| v.abs() > 3.0 * Z_99);
}

#[test]
fn a_skewed_product_is_right() {
    assert_every_seed_is_right(
        |x| x.iter().map(|x| x - x.exp()).sum(),
        FITTED,
        |&[x, _]| !(0.01..0.99).contains(&(-x.exp()).exp()),
    );
}

#[test]
fn a_product_of_cauchy_laws_is_right() {
    assert_every_seed_is_right(
        |&[a, b]| student_t(1.0, &[a]) + student_t(1.0, &[b]),
        2.0 * FITTED,
        |&[a, _]| a.abs() > 31.820_516,
    );
}
