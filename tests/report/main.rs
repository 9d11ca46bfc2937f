//! The report page, on draws made to be awkward.
//!
//! Each test leaves its page in Cargo's scratch folder, where the browser check picks it up.

use std::f64::consts::PI;

use agnesi_harness::report::{Details, Progress, Report};

/// Evenly spread values in (0, 1), in a different scrambled order for each `column`.
fn uniform(row: usize, column: usize) -> f64 {
    let key = (row as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ (column as u64) << 40;
    let mixed = (key ^ key >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    ((mixed ^ mixed >> 29).wrapping_mul(0x94d0_49bb_1331_11eb) >> 11) as f64 / (1u64 << 53) as f64
}

fn logistic(u: f64) -> f64 {
    (u / (1.0 - u)).ln()
}

fn table(rows: usize, width: usize, value: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    (0..rows * width)
        .map(|i| value(i / width, i % width))
        .collect()
}

fn numbered(count: usize) -> Vec<String> {
    (1..=count).map(|i| format!("theta_{i}")).collect()
}

fn page(title: &str, names: &[String], draws: &[f64], prior: &[f64], details: Details) -> String {
    let rows: Vec<_> = names
        .iter()
        .map(|name| vec![name.clone(), "0.5".to_owned()])
        .collect();
    let html = Report {
        title,
        trusted: false,
        verdict: "These draws were made up for a test.",
        warnings: &names[..1],
        header: &["parameter".to_owned(), "mean".to_owned()],
        rows: &rows,
        names,
        draws,
        prior_draws: prior,
        facts: &[("first".to_owned(), names[0].clone())],
        command: &format!("agnesi abc '{}'", names[0]),
        details,
    }
    .html();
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

fn generations(count: u64) -> Vec<Progress> {
    let record = |g: u64| Progress {
        simulations: 1000 * (g + 1),
        tolerance: 50.0 / (g + 1) as f64,
        acceptance: 1.0 / (g + 1) as f64,
        ess: 400.0 + 100.0 * uniform(g as usize, 0),
    };
    (0..count).map(record).collect()
}

#[test]
fn a_page_stays_under_two_megabytes_however_large_the_run() {
    let names = numbered(120);
    let cauchy = |row, column| (PI * (uniform(row, column) - 0.5)).tan();
    let (draws, prior) = (
        table(16_000, 120, cauchy),
        table(4000, 120, |r, c| 9.0 * cauchy(r, c)),
    );
    let abc = Details::Abc {
        generations: &generations(5000),
        observed: &[0.5; 120],
        simulated: &prior,
    };
    for (title, details) in [
        ("large-abc", abc),
        ("large-mcmc", Details::Mcmc { chains: 16 }),
    ] {
        let html = page(title, &names, &draws, &prior, details);
        assert!(html.len() < 2_000_000, "{title}: {} bytes", html.len());
        assert_eq!(section(&html, "marginals").matches("<svg").count(), 100);
        assert!(html.contains("first 100 of 120 parameters"));
    }
}

#[test]
fn one_far_draw_is_named_and_flattens_nothing() {
    let mut draws = table(4000, 2, uniform);
    draws[0] = 1e9;
    let html = page(
        "far-draw",
        &numbered(2),
        &draws,
        &[],
        Details::Mcmc { chains: 4 },
    );
    assert!(html.contains("1 not shown, out to 1e9"));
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
        &names.map(String::from),
        &table(400, 3, uniform),
        &[],
        Details::Mcmc { chains: 2 },
    );
    assert!(!html.contains("<script") && !html.contains("<img"));
    assert!(html.contains("&lt;script&gt;alert(1)&lt;/script&gt;"));
}

#[test]
fn the_pair_plot_picks_the_correlated_parameters() {
    let draws = table(2000, 30, |row, column| match column {
        27 => uniform(row, 27) - 3.0 * uniform(row, 19),
        _ => uniform(row, column),
    });
    let html = page(
        "pairs",
        &numbered(30),
        &draws,
        &[],
        Details::Mcmc { chains: 1 },
    );
    assert_eq!(section(&html, "pairs").matches("<svg").count(), 15);
    assert!(section(&html, "pairs").contains("theta_28 against theta_20"));
}

#[test]
fn fixed_integer_and_badly_scaled_parameters_are_drawn() {
    let names = ["fixed", "count", "decades", "tiny", "offset", "flat"].map(String::from);
    let value = |spread: f64| {
        move |row, column| {
            let z = spread * logistic(uniform(row, column));
            [
                2.5,
                (20.0 + z).round(),
                (2.0 * z).exp(),
                1e-9 * z,
                1e9 + z,
                z,
            ][column]
        }
    };
    let prior = table(
        4000,
        6,
        |row, c| if c == 5 { f64::NAN } else { value(2.0)(row, c) },
    );
    let draws = table(4000, 6, value(1.0));
    let details = Details::Abc {
        generations: &generations(12),
        observed: &[2.5, 21.0, 1.0, 0.0, 1e9, 40.0],
        simulated: &draws[..3000],
    };
    let html = page("awkward", &names, &draws, &prior, details);
    assert!(html.contains("every draw is 2.5"));
    assert!(html.contains("40: 100% below, 0% above"));
    assert!(!html.contains("NaN"));
}

#[test]
fn a_run_without_draws_still_has_its_verdict() {
    let abc = Details::Abc {
        generations: &[],
        observed: &[1.0],
        simulated: &[],
    };
    for details in [abc, Details::Mcmc { chains: 4 }] {
        assert!(page("empty", &numbered(2), &[], &[], details).contains("Do not trust"));
    }
}
