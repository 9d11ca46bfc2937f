//! The model file.

use std::{fs, path::Path};

use agnesi::prior::Marginal;
use agnesi_harness::input::ModelFile;
use proptest::prelude::*;

use crate::{program::assert_mentions, table::seeded};

const MODEL: &str = r#"[parameters]
rate  = { prior = "log-uniform", low = 1e-3, high = 10 }
count = { prior = "integer-uniform", low = 1, high = 40 }

[simulator]
command = ["python3", "simulate.py"]
timeout = 60

[data]
observed = [1.5, -0.5, 12]
distance = "learnt"
"#;

fn parse(text: &str) -> anyhow::Result<ModelFile> {
    ModelFile::parse(text, Path::new("/nowhere"))
}

#[test]
fn every_prior_takes_its_arguments_by_name_and_keeps_its_place() {
    let priors = [
        (
            r#""uniform", high = 2, low = -1"#,
            Marginal::uniform(-1.0, 2.0),
        ),
        (
            r#""log-uniform", low = 1, high = 2"#,
            Marginal::log_uniform(1.0, 2.0),
        ),
        (
            r#""integer-uniform", low = 1, high = 2"#,
            Marginal::integer_uniform(1.0, 2.0),
        ),
        (r#""normal", mean = 1, sd = 2"#, Marginal::normal(1.0, 2.0)),
        (
            r#""log-normal", log_mean = 1, log_sd = 2"#,
            Marginal::log_normal(1.0, 2.0),
        ),
        (r#""exponential", rate = 2"#, Marginal::exponential(2.0)),
        (r#""gamma", shape = 1, rate = 2"#, Marginal::gamma(1.0, 2.0)),
        (r#""beta", a = 1, b = 2"#, Marginal::beta(1.0, 2.0)),
        (
            r#""student-t", df = 3, location = 1, scale = 2"#,
            Marginal::student_t(3.0, 1.0, 2.0),
        ),
        (r#""half-cauchy", scale = 2"#, Marginal::half_cauchy(2.0)),
        (r#""fixed", value = 2"#, Marginal::fixed(2.0)),
        (r#""flat", start = 2"#, Ok(Marginal::flat())),
    ];
    let lines = priors.iter().zip(('a'..='z').rev());
    let lines: String = lines
        .map(|((p, _), name)| format!("{name} = {{ prior = {p} }}\n"))
        .collect();
    let model = parse(&format!("[parameters]\n{lines}")).unwrap();
    assert_eq!(
        model.prior().marginals(),
        priors.map(|(_, prior)| prior.unwrap())
    );
    assert_eq!(model.parameters()[11].start, Some(2.0));
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (right, wrong, parts) in [
        ("timeout", "timout", &["line 7", "timout"][..]),
        ("[data]", "[dta]", &["line 9", "dta"]),
        (
            "high = 40",
            "hi = 40",
            &["line 3", "\"hi\"", "takes low, high"],
        ),
        (", high = 40", "", &["line 3", "`high` is missing"]),
        (
            "high = 40",
            "high = \"40\"",
            &["line 3", "must be a number"],
        ),
        ("high = 40", "high = 40.5", &["line 3", "whole numbers"]),
        ("high = 40", "high = 0", &["line 3", "count"]),
        (
            "high = 40",
            "high = 40, start = 41",
            &["line 3", "start = 41"],
        ),
        ("low = 1e-3", "low = 0", &["line 2", "positive"]),
        (
            "log-uniform",
            "loguniform",
            &["line 2", "choose from uniform, log-uniform"],
        ),
        ("count", "rate", &["line 3", "duplicate"]),
        ("count", "seed", &["line 3", "taken"]),
        ("count", "\"<b>\"", &["line 3", "\"<b>\""]),
        ("count", "\"a,b\"", &["line 3", "\"a,b\""]),
        ("count", "\"=1+1\"", &["line 3", "\"=1+1\""]),
        (
            "[\"python3\", \"simulate.py\"]",
            "\"python3 simulate.py\"",
            &["line 6", "list"],
        ),
        ("\"python3\", \"simulate.py\"", "", &["line 6", "empty"]),
        (
            "simulate.py",
            "--rate={rat}",
            &["line 6", "{rat}", "seed, rate, count"],
        ),
        ("60", "0", &["line 7", "timeout"]),
        ("60", "nan", &["line 7", "timeout"]),
        ("1.5,", "nan,", &["finite"]),
        ("distance = \"learnt\"", "file = \"x.csv\"", &["not both"]),
        ("[1.5, -0.5, 12]", "\"x.csv\"", &["line 10", "`file = "]),
        ("count = {", "count = 3 # {", &["line 3", "\"fixed\""]),
        ("timeout = 60", "summaries = []", &["line 7", "empty"]),
        (
            "timeout = 60",
            "summaries = [\"a b\", \"A_B\"]",
            &["line 7", "two summaries"],
        ),
        (
            "timeout = 60",
            "summaries = [\"a\\u001b\"]",
            &["line 7", "control"],
        ),
        (
            "[simulator]",
            "[likelihood]\nsummaries = [\"a\"]",
            &["line 6", "under [simulator]"],
        ),
        ("learnt", "manhattan", &["line 11", "euclidean"]),
    ] {
        let error = parse(&MODEL.replace(right, wrong)).expect_err(wrong);
        assert_mentions(&format!("{error:#}"), parts);
    }
}

#[test]
fn each_sampler_asks_for_what_it_needs() {
    let model = parse(MODEL).unwrap();
    assert_mentions(
        &model.likelihood().unwrap_err().to_string(),
        &["[likelihood]"],
    );
    let flat = MODEL.replace(r#""log-uniform", low = 1e-3, high = 10"#, r#""flat""#);
    let error = parse(&flat).unwrap().simulator().unwrap_err();
    assert_mentions(&error.to_string(), &["rate has a flat prior"]);
}

#[test]
fn only_placeholders_make_a_command_one_shot() {
    for (word, one_shot) in [
        ("--x={rate}", true),
        ("echo ${rate}", false),
        ("print(f'{x} {y}')", false),
    ] {
        let model = parse(&MODEL.replace("simulate.py", word)).unwrap();
        assert_eq!(model.simulator().unwrap().is_one_shot(), one_shot, "{word}");
    }
}

#[test]
fn the_identity_follows_the_priors_and_the_script_but_not_the_layout() {
    let folder = tempfile::tempdir().unwrap();
    let identity = |text: &str, script: &str| {
        fs::write(folder.path().join("simulate.py"), script).unwrap();
        let model = ModelFile::parse(text, folder.path()).unwrap();
        model.identity(model.simulator().unwrap()).unwrap()
    };
    let original = identity(MODEL, "pass");
    let retyped = MODEL
        .replace("1e-3", "0.001")
        .replace("60", "5 # seconds")
        .replace('\n', "\r\n");
    assert_eq!(identity(&retyped, "pass"), original);
    assert_ne!(identity(MODEL, "print()"), original);
    assert_ne!(identity(&MODEL.replace("40", "41"), "pass"), original);
    assert_ne!(
        identity(&MODEL.replace("python3", "pypy"), "pass"),
        original
    );
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn a_damaged_model_is_refused_or_can_be_sampled(
        start in 0..MODEL.len(),
        length in 0..4usize,
        patch in r#"([-0-9e.,="{}\[\] \né]|inf|nan|e308|\{rate\}){0,3}"#,
    ) {
        let mut text = MODEL.to_owned();
        text.replace_range(start..(start + length).min(MODEL.len()), &patch);
        if let Ok(model) = parse(&text) {
            for parameter in model.parameters() {
                let draw = parameter.prior.sample(&mut agnesi::Stream::new(1));
                prop_assert!(parameter.prior.ln_density(draw).is_finite(), "{text}");
            }
        }
    }
}
