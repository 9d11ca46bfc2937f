use agnesi::psis::{self, Tail};

fn smooth(mut weights: Vec<f64>) -> (Tail<f64>, Vec<f64>) {
    let _ = psis::normalise(&mut weights);
    let mut scratch = vec![0.0; 2 * weights.len()];
    (psis::smooth(&mut weights, &mut scratch).unwrap(), weights)
}

/// Log weights at the quantiles of a Pareto law of this shape.
fn pareto(count: usize, shape: f64) -> Vec<f64> {
    (0..count)
        .map(|i| -shape * ((i as f64 + 0.5) / count as f64).ln())
        .collect()
}

#[test]
fn smoothing_matches_the_loo_package() {
    // The shape, largest weight and ESS from R's loo 2.9 (Vehtari et al.).
    for (count, shape, k, largest, ess) in [
        (100, 0.3, 0.377269868166, 0.034437263747, 85.730078),
        (1000, 0.3, 0.323560643826, 0.006847197735, 832.378368),
        (1000, 0.8, 0.757459832716, 0.092564054796, 71.963470),
        (4000, 0.5, 0.498313453082, 0.011177598840, 1549.821920),
        (4000, 1.2, 1.149271584063, 0.327551375461, 8.164105),
    ] {
        for shift in [0.0, -1500.0] {
            let (tail, weights) = smooth(pareto(count, shape).iter().map(|w| w + shift).collect());
            assert!(
                (tail.shape().unwrap() - k).abs() < 1e-10,
                "{tail:?}, not {k}"
            );
            assert!((weights[0] - largest).abs() < 1e-10);
            assert!((psis::effective_size(weights) - ess).abs() < 1e-6);
        }
    }
}

#[test]
fn weights_without_a_tail_get_a_named_status() {
    assert_eq!(smooth(vec![-3.0; 500]), (Tail::Flat, vec![0.002; 500]));
    assert_eq!(
        smooth([vec![0.0; 990], pareto(10, 1.0)].concat()).0,
        Tail::Flat
    );
    assert_eq!(smooth(pareto(20, 0.5)).0, Tail::TooFew);
    assert!(smooth(pareto(21, 0.5)).0.shape().is_some());
    assert_eq!(smooth(vec![f64::NEG_INFINITY; 100]).0, Tail::Degenerate);
    assert_eq!(
        smooth([pareto(100, 0.5), vec![f64::NAN]].concat()).0,
        Tail::Degenerate
    );
}

#[test]
fn the_threshold_rises_with_the_count() {
    for (count, expected) in [(100, 0.5), (1000, 2.0 / 3.0), (4000, 0.7)] {
        assert!((psis::threshold::<f64>(count) - expected).abs() < 1e-12);
    }
}
