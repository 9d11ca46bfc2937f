//! The published ABC-SMC method against answers that are known by other means.

use agnesi::abc::{Abc, Classic, Distance, Kernel, Settings};
use agnesi_harness::Heap;
use agnesi_harness::metrics::Sample;
use agnesi_harness::problems::{Kind, Problem};

use crate::stored;

/// The last population and its tolerance.
fn run(problem: &Problem, settings: Settings<f64>) -> (Sample, f64) {
    let (parameters, observed) = (problem.parameter_names().len(), problem.observed());
    let mut memory = vec![0.0; settings.memory_len(parameters, observed.len())];
    let settings = settings.distance(Distance::Euclidean);
    let mut abc = Abc::new(
        problem.prior(),
        Heap(observed.to_vec()),
        settings,
        &mut memory,
    )
    .unwrap();
    abc.run(problem).unwrap();
    (
        Sample::of_population(&abc),
        abc.generation().unwrap().tolerance,
    )
}

#[test]
fn the_gaussian_population_is_the_posterior_widened_by_the_tolerance_ball() {
    for dim in [3, 12] {
        for kernel in [Kernel::Normal, Kernel::Cauchy] {
            let problem = stored(Kind::Gaussian, dim);
            let options = Classic {
                kernel,
                ..Classic::default()
            };
            let (population, tolerance) =
                run(&problem, Settings::classic(4000, options).budget(2_000_000));
            let d = dim as f64;
            let exact = (1.0 / 50.0 + tolerance * tolerance / (d + 2.0)).sqrt();
            let pooled = (population.sd().iter().map(|sd| sd * sd).sum::<f64>() / d).sqrt();
            println!(
                "d = {dim}, {kernel:?}: sd {pooled:.4}, exact {exact:.4}, tolerance {tolerance:.3}"
            );
            let reach = tolerance + 5.0 / 50_f64.sqrt();
            let inside = problem
                .observed()
                .iter()
                .all(|mean| mean.abs() + reach < 10.0);
            assert!(inside, "the formula needs the ball to be inside the prior");
            assert!((pooled / exact - 1.0).abs() < 0.05);
            let error = exact / population.ess().sqrt();
            for (mean, observed) in population.mean().iter().zip(problem.observed()) {
                assert!((mean - observed).abs() < 4.0 * error);
            }
        }
    }
}

#[test]
fn influenza_agrees_with_plain_rejection() {
    // From 6,000,000 prior simulations: the tolerance, the draws kept, and each mean and sd.
    const REJECTION: [(f64, f64, [[f64; 2]; 2]); 2] = [
        (100.0, 6015.0, [[1.78, 0.202], [0.459, 0.040]]),
        (70.0, 596.0, [[1.79, 0.147], [0.459, 0.027]]),
    ];
    /// Half the last digit given for each mean.
    const ROUNDING: [f64; 2] = [0.005, 0.0005];

    let problem = Problem::generated(Kind::Influenza, None).unwrap();
    for ((floor, kept, expected), particles) in REJECTION.into_iter().zip([2000, 500]) {
        let settings = Settings::classic(particles, Classic::default())
            .tolerance(floor)
            .budget(2_000_000);
        let (population, tolerance) = run(&problem, settings);
        assert_eq!(tolerance, floor);
        let relative_error = (1.0 / kept + 1.0 / population.ess()).sqrt();
        for (i, [mean, sd]) in expected.into_iter().enumerate() {
            let ours = [population.mean()[i], population.sd()[i]];
            println!("tolerance {floor}: {ours:.4?} against {mean} and {sd}");
            assert!((ours[0] - mean).abs() < 4.0 * sd * relative_error + ROUNDING[i]);
            assert!((ours[1] - sd).abs() < 4.0 * sd * relative_error / 2_f64.sqrt() + 0.0005);
        }
    }
}
