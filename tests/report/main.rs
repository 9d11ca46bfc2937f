//! The report page, on draws made to be awkward.
//!
//! Each test leaves its page in Cargo's scratch folder, where the browser check picks it up.

use std::f64::consts::PI;

use agnesi::Key;
use agnesi_harness::output::{AbcRecord, Draws, GenerationRecord, Outcome, Sampler, Verdict};
use agnesi_harness::report;

fn uniform(row: usize, column: usize) -> f64 {
    Key::new(column as u64).stream(row as u64).unit()
}

fn logistic(u: f64) -> f64 {
    (u / (1.0 - u)).ln()
}

fn table(rows: usize, width: usize, chains: usize, value: impl Fn(usize, usize) -> f64) -> Draws {
    let names = (1..=width).map(|i| format!("theta_{i}")).collect();
    Draws::new(
        names,
        chains,
        (0..rows * width)
            .map(|i| value(i / width, i % width))
            .collect(),
    )
}

fn renamed(draws: &Draws, names: &[&str]) -> Draws {
    let names = names.iter().map(|&name| name.to_owned()).collect();
    Draws::new(names, draws.chains(), draws.values().to_vec())
}

fn page(title: &str, draws: &Draws, prior: Option<&Draws>, sampler: Sampler) -> String {
    let first = &draws.names()[0];
    let html = report::of_run(&Outcome {
        model: title.to_owned(),
        method: "auto".to_owned(),
        seed: 1,
        command: Some(format!("agnesi abc '{first}'")),
        settings: vec![("first".to_owned(), first.clone())],
        draws: draws.clone(),
        parameters: draws.parameters(),
        prior_draws: prior.cloned(),
        verdict: Verdict {
            warnings: vec![format!("{first} was made up for a test.")],
            notes: vec![],
        },
        sampler,
    });
    std::fs::write(
        format!("{}/report-{title}.html", env!("CARGO_TARGET_TMPDIR")),
        &html,
    )
    .unwrap();
    html
}

fn section<'a>(html: &'a str, id: &str) -> &'a str {
    let (_, rest) = html.split_once(&format!("id=\"{id}\"")).unwrap();
    rest.split_once("</section>").unwrap().0
}

fn abc(generations: u64, observed: &[f64], simulated: Draws) -> Sampler {
    let record = |g: u64| GenerationRecord {
        simulations: 1000 * (g + 1),
        tolerance: 50.0 / g as f64,
        acceptance: 1.0 / (g + 1) as f64,
        ess: 400.0 + 100.0 * uniform(g as usize, 0),
        ..Default::default()
    };
    Sampler::Abc(AbcRecord {
        history: (0..generations).map(record).collect(),
        observed: observed.to_vec(),
        simulated: Some(simulated),
        ..Default::default()
    })
}

fn mcmc() -> Sampler {
    Sampler::Mcmc(Default::default())
}

#[test]
fn a_page_stays_under_two_megabytes_however_long_the_run() {
    let cauchy = |row, column| (PI * (uniform(row, column) - 0.5)).tan();
    let draws = table(16_000, 120, 16, cauchy);
    let prior = table(4000, 120, 1, |row, column| 9.0 * cauchy(row, column));
    let abc = abc(5000, &[0.5; 120], prior.clone());
    for (title, sampler) in [("large-abc", abc), ("large-mcmc", mcmc())] {
        let html = page(title, &draws, Some(&prior), sampler);
        assert!(html.len() < 2_000_000, "{title}: {} bytes", html.len());
        assert_eq!(section(&html, "marginals").matches("<svg").count(), 100);
        assert!(html.contains("first 100 of 120 parameters"));
    }
}

#[test]
fn one_far_draw_is_named_and_flattens_nothing() {
    let value = |row, column| {
        if (row, column) == (0, 0) {
            1e9
        } else {
            uniform(row, column)
        }
    };
    let html = page("far-draw", &table(4000, 2, 4, value), None, mcmc());
    assert!(html.contains("1 not shown, out to 1.00e9"));
    for id in ["marginals", "pairs", "chains"] {
        let first_figure = section(&html, id).split_once("</svg>").unwrap().0;
        assert!(
            first_figure.contains(">0.5<") || first_figure.contains(">0.4<"),
            "{id}"
        );
        assert!(!first_figure.contains("e8<"), "{id}");
    }
}

#[test]
fn names_stay_text() {
    let names = [
        "<script>alert(1)</script>",
        "\"><img src=x>",
        &"long_name".repeat(12),
    ];
    let html = page(
        "names",
        &renamed(&table(400, 3, 2, uniform), &names),
        None,
        mcmc(),
    );
    assert!(!html.contains("<script") && !html.contains("<img"));
    assert!(html.contains("&lt;script&gt;alert(1)&lt;/script&gt;"));
}

#[test]
fn the_pair_plot_picks_the_correlated_parameters() {
    let draws = table(2000, 30, 1, |row, column| match column {
        27 => uniform(row, 27) - 3.0 * uniform(row, 19),
        _ => uniform(row, column),
    });
    let html = page("pairs", &draws, None, mcmc());
    assert_eq!(section(&html, "pairs").matches("<svg").count(), 15);
    assert!(section(&html, "pairs").contains("theta_28 against theta_20"));
}

#[test]
fn fixed_integer_and_badly_scaled_parameters_are_drawn() {
    let draws = |spread: f64, last: f64| {
        let values = table(4000, 6, 1, |row, column| {
            let z = spread * logistic(uniform(row, column));
            [
                2.5,
                (20.0 + z).round(),
                (2.0 * z).exp(),
                1e-9 * z,
                1e9 + z,
                last * z,
            ][column]
        });
        renamed(
            &values,
            &["fixed", "count", "decades", "tiny", "offset", "flat"],
        )
    };
    let (posterior, prior) = (draws(1.0, 1.0), draws(2.0, f64::NAN));
    let sampler = abc(12, &[2.5, 21.0, 1.0, 0.0, 1e9, 40.0], posterior.clone());
    let html = page("awkward", &posterior, Some(&prior), sampler);
    let marginals = section(&html, "marginals");
    assert!(marginals.contains("every draw is 2.5"));
    assert_eq!(marginals.matches("50% of the prior").count(), 4);
    assert!(html.contains("100% below and 0% above 40"));
    assert!(!html.contains("NaN"));
}

#[test]
fn a_run_without_draws_still_has_its_verdict() {
    let none = table(0, 2, 1, uniform);
    for sampler in [abc(0, &[1.0, 2.0], none.clone()), mcmc()] {
        assert!(page("empty", &none, None, sampler).contains("Do not trust"));
    }
}
