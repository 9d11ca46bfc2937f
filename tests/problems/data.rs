//! Reading raw data.

use agnesi_harness::problems::{Kind, MAX_DIM, MAX_ROWS, Problem};

use crate::{from_text, stored};

#[test]
fn summaries_match_sums_done_by_hand() {
    let ranks: String = (0..50).map(|k| format!("{}\n", k * 7 % 50)).collect();
    let quantiles = (1..20).map(|k| 49.0 * f64::from(k) / 20.0).collect();
    for (kind, text, expected) in [
        (Kind::Gaussian, "a,b\n1,2\n3,8\n", vec![2.0, 5.0]),
        (Kind::Gaussian, "x2,x1\n2,1\n8,3\n", vec![2.0, 5.0]),
        (
            Kind::Funnel,
            "1,2\n3,8\n",
            vec![2.0, 5.0, 2_f64.ln(), 18_f64.ln()],
        ),
        (Kind::Banana, &ranks, quantiles),
        (Kind::Shell, "1,2,3", vec![2.0, 1.0]),
        (Kind::Gene, "0,2\n1,8\n", vec![0.5, 1.0, 0.5, 1.0]),
        (Kind::Influenza, "in_bed\n3\n8\n26\n", vec![3.0, 8.0, 26.0]),
    ] {
        let problem = from_text(kind, None, text).unwrap();
        assert_eq!(problem.observed().len(), expected.len(), "{kind:?}");
        for (ours, expected) in problem.observed().iter().zip(expected) {
            assert!(
                (ours - expected).abs() < 1e-12,
                "{kind:?}: {ours} for {expected}"
            );
        }
    }
}

#[test]
fn generated_data_are_fixed_and_shaped_like_the_stored_ones() {
    for (kind, parameters, summaries) in [
        (Kind::Gaussian, 12, 12),
        (Kind::Funnel, 12, 24),
        (Kind::Banana, 13, 19),
        (Kind::Shell, 12, 2),
        (Kind::Gene, 15, 24),
    ] {
        let generate = || Problem::generated(kind, Some(12)).unwrap();
        assert_eq!(generate().data(), generate().data());
        assert_eq!(generate().data().len(), stored(kind, 12).data().len());
        assert_eq!(generate().parameter_names().len(), parameters);
        assert_eq!(generate().summary_names().len(), summaries);
    }
}

#[test]
fn unsuitable_data_are_refused_with_the_cause() {
    for (kind, dim, text, cause) in [
        (Kind::Gaussian, Some(3), "1,2\n3,4", "have 2 columns"),
        (Kind::Gaussian, None, "1,2,3", "there are 1"),
        (Kind::Gaussian, None, "1e308\n1.5e308", "mean1 is inf"),
        (Kind::Funnel, None, "1,2\n3,2", "column 2 does not vary"),
        (Kind::Banana, None, "1,2\n3,4", "column"),
        (Kind::Banana, Some(1), "1\n2", "from 2"),
        (
            Kind::Banana,
            None,
            &"1\n".repeat(MAX_ROWS + 1),
            "2 to 10000",
        ),
        (Kind::Shell, Some(MAX_DIM + 1), "1\n2", "limit of 1000"),
        (Kind::Shell, None, "1\n-2", "observation 2, column 1 is -2"),
        (
            Kind::Gene,
            None,
            "1,2\n3,4.5",
            "observation 2, column 2 is 4.5",
        ),
        (Kind::Influenza, None, "1\n800", "from 0 to 763"),
        (Kind::Influenza, Some(3), "1\n8", "always has dimension 2"),
        (Kind::TwoMoons, None, "1,2,3", "two numbers"),
    ] {
        let message = format!("{:#}", from_text(kind, dim, text).unwrap_err());
        assert!(message.contains(cause), "{kind:?}: {message}");
    }
}
