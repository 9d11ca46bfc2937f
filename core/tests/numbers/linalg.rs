use agnesi::{Stream, linalg, sort};
use proptest::prelude::*;

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn the_factor_reproduces_the_covariance_in_any_units(dim in 1..9usize, seed: u64) {
        let mut rng = Stream::new(seed);
        let units: Vec<f64> = (0..dim).map(|_| 10f64.powf(rng.uniform(-9.0, 9.0))).collect();
        let mut covariance = vec![0.0; linalg::triangle_len(dim)];
        for _ in 0..2 * dim + 2 {
            let point: Vec<f64> = units.iter().map(|&unit| rng.normal(0.0, unit)).collect();
            linalg::add_outer(&mut covariance, 1.0, &point);
        }
        let mut factor = covariance.clone();
        prop_assert!(linalg::cholesky(&mut factor));
        for ((row, expected), unit) in linalg::rows(&factor).zip(linalg::rows(&covariance)).zip(&units) {
            for ((other, expected), other_unit) in linalg::rows(&factor).zip(expected).zip(&units) {
                prop_assert!((linalg::dot(row, other) - expected).abs() < 1e-12 * unit * other_unit);
            }
        }

        let white: Vec<f64> = (0..dim).map(|_| rng.standard_normal()).collect();
        let mut point = white.clone();
        linalg::multiply(&factor, &mut point);
        let mut dual = white.clone();
        linalg::solve_transposed(&factor, &mut dual);
        prop_assert!((linalg::dot(&dual, &point) - linalg::dot(&white, &white)).abs() < 1e-9);
        linalg::solve(&factor, &mut point);
        prop_assert!(point.iter().zip(&white).all(|(a, b)| (a - b).abs() < 1e-9));
    }

    #[test]
    fn an_outer_product_reaches_every_entry(x in prop::collection::vec(-9.0..9.0f64, 0..20)) {
        let mut triangle = vec![1.0; linalg::triangle_len(x.len())];
        linalg::add_outer(&mut triangle, 3.0, &x);
        for (row, a) in linalg::rows(&triangle).zip(&x) {
            for (&entry, b) in row.iter().zip(&x) {
                prop_assert_eq!(entry, 1.0 + 3.0 * a * b);
            }
        }
    }

    #[test]
    fn ordering_agrees_with_std(mut items in prop::collection::vec(0..20u8, 0..60), rank in 0..70usize) {
        let mut expected = items.clone();
        expected.sort_unstable();
        prop_assert_eq!(sort::select_by(&mut items.clone(), rank, u8::lt), expected.get(rank).copied());
        sort::sort_by(&mut items, u8::lt);
        prop_assert_eq!(items, expected);
    }
}

#[test]
fn a_ridge_is_factored_but_a_constant_is_not() {
    let mut ridge = [1.0, 1.0, 1.0];
    assert!(linalg::cholesky(&mut ridge));
    assert!(ridge[2] > 0.0 && ridge[2] < 1e-7);
    assert!(!linalg::cholesky(&mut [1.0, 0.0, 0.0]));
    assert!(!linalg::cholesky(&mut [1.0, f64::NAN, 1.0]));
}

#[test]
fn moments_use_the_weights() {
    let points = [(1.0, [0.0, 4.0]), (3.0, [4.0, 0.0])];
    let (mut mean, mut covariance) = ([0.0; 2], [0.0; 3]);
    linalg::moments(
        points.iter().map(|(w, x)| (*w, x.as_slice())),
        &mut mean,
        &mut covariance,
        &mut [0.0; 2],
    );
    assert_eq!((mean, covariance), ([3.0, 1.0], [3.0, -3.0, 3.0]));
}
