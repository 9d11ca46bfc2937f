//! `agnesi abc` and `agnesi list`, as a user calls them.

use std::fs;

use crate::support::{Scratch, read_csv};

const SMALL: &str = "abc gaussian --dim 3 --budget 3e4 --particles 400";

#[test]
fn a_run_prints_its_result_and_writes_files_that_agree() {
    let scratch = Scratch::new();
    let ran = scratch.run(&format!(
        "{SMALL} --method classic --draws 5_000 --seed 7 --out run -q"
    ));
    let ran = ran.ends(0, "The diagnostics pass.");
    assert_eq!(ran.stderr, "");

    let summary = scratch.summary("run");
    assert_eq!(
        (summary["seed"].as_u64(), summary["simulations"].as_u64()),
        (Some(7), Some(30_000))
    );
    for (key, value) in [
        ("method", "classic"),
        ("stop", "budget"),
        ("estimator", "particles"),
    ] {
        assert_eq!(summary[key], value);
    }
    assert_eq!(
        (&summary["failed"], &summary["warnings"]),
        (&0.into(), &serde_json::json!([]))
    );
    assert_eq!(
        summary["generations"],
        summary["history"].as_array().unwrap().len()
    );

    let (draw_header, draws) = read_csv(&scratch.path("run/draws.csv"));
    let (particle_header, particles) = read_csv(&scratch.path("run/particles.csv"));
    assert_eq!(draw_header[..3], [".chain", ".iteration", ".draw"]);
    assert_eq!(particle_header[..2], ["weight", "distance"]);
    assert_eq!((draws.len(), particles.len()), (5000, 400));
    let sum = |term: &dyn Fn(&Vec<f64>) -> f64| particles.iter().map(term).sum::<f64>();
    assert!((sum(&|row| row[0]) - 1.0).abs() < 1e-12);
    assert!((1.0 / sum(&|row| row[0] * row[0]) - summary["ess"].as_f64().unwrap()).abs() < 1e-6);
    assert!(
        particles
            .iter()
            .all(|row| row[1] <= summary["tolerance"].as_f64().unwrap())
    );
    for particle in &particles {
        let copies = draws
            .iter()
            .filter(|draw| draw[3..] == particle[2..])
            .count();
        assert!((copies as f64 - 5000.0 * particle[0]).abs() <= 1.0);
    }
    for (column, name) in draw_header.iter().enumerate().skip(3) {
        let parameter = &summary["parameters"][column - 3];
        let mean = draws.iter().map(|draw| draw[column]).sum::<f64>() / 5000.0;
        assert!((parameter["mean"].as_f64().unwrap() - mean).abs() < 1e-9);
        assert!(parameter["name"] == **name && ran.stdout.contains(name));
    }
    assert!(
        scratch
            .read("run/report.html")
            .starts_with(b"<!DOCTYPE html>")
    );
}

#[test]
fn threads_and_instruction_sets_do_not_change_the_bytes() {
    for method in ["--method auto", "--kernel cauchy --psis", "--kernel normal"] {
        let scratch = Scratch::new();
        let ways = [
            "--threads 1",
            "--threads 2",
            "--threads 5",
            "--threads 7 --instructions avx2",
            "--instructions baseline",
        ];
        for (out, way) in ways.iter().enumerate() {
            scratch
                .run(&format!("{SMALL} {method} {way} --out {out}"))
                .finishes();
            scratch.assert_same("0", &out.to_string());
            assert_eq!(scratch.summary("0"), scratch.summary(&out.to_string()));
        }
    }
}

#[test]
fn the_recorded_command_of_a_replicate_repeats_it() {
    let scratch = Scratch::new();
    let ran = scratch.run(&format!(
        "{SMALL} --replicates 3 --seed=10 --threads 4 --out all"
    ));
    ran.ends(0, "spread of mean");
    let summary = scratch.summary("all/replicate-3");
    assert_eq!(summary["seed"], 12);
    let command = summary["command"]
        .as_str()
        .unwrap()
        .strip_prefix("agnesi")
        .unwrap();
    scratch.run(&format!("{command} --out one")).finishes();
    scratch.assert_same("one", "all/replicate-3");
    assert!(scratch.read("one/draws.csv") != scratch.read("all/replicate-2/draws.csv"));
    scratch
        .run(&format!("{SMALL} --out all"))
        .ends(2, "a different run");
}

#[test]
fn bad_settings_are_refused_before_anything_is_written() {
    let scratch = Scratch::new();
    for (arguments, cause) in [
        ("gausian", "neither a file nor a built-in model"),
        ("gaussian --particles 1e12", "the limit is"),
        ("gaussian --dim 1e6", "the limit is"),
        ("gaussian --dim 1000 --particles 1e6", "of memory"),
        ("gaussian --dim 100 --draws 1e8", "of memory"),
        ("gaussian --dim 12 --particles 12", "too few particles"),
        (
            "gaussian --method classic --particles 500 --budget 499",
            "at least 500",
        ),
        ("gaussian --budget 0", "at least 1"),
        ("gaussian --budget -5", "whole number"),
        ("gaussian --threads 0", "at least 1"),
        ("gaussian --tolerance nan", "finite"),
        ("gaussian --min-acceptance 2", "from 0 to 1"),
        (
            "gaussian --method auto --psis",
            "belong to --method classic",
        ),
        (
            "gaussian --tolerance 1 --distance learnt",
            "when a tolerance is given",
        ),
        ("gaussian --observed missing.csv", "missing.csv"),
    ] {
        scratch
            .run(&format!("abc {arguments} --out run"))
            .ends(2, cause);
        assert!(!scratch.path("run").exists(), "{arguments}");
    }
}

#[test]
fn a_doubtful_result_is_written_and_exits_with_3() {
    let scratch = Scratch::new();
    fs::write(scratch.path("far.csv"), "500,0\n".repeat(50)).unwrap();
    for (out, (arguments, reason)) in [
        (
            "--method classic --particles 300 --budget 300",
            "draws from the prior",
        ),
        (
            "--method classic --particles 20 --budget 500",
            "effective sample size",
        ),
        ("--budget 1e4 --tolerance 1e-9", "short of the goal"),
        (
            "--budget 2e4 --observed far.csv",
            "The prior and the data conflict",
        ),
        (
            "--method classic --dim 100 --particles 150 --budget 1e4",
            "outside the prior",
        ),
    ]
    .into_iter()
    .enumerate()
    {
        scratch
            .run(&format!("abc gaussian {arguments} --out {out}"))
            .ends(3, reason);
        assert!(
            scratch.summary(&out.to_string())["warnings"]
                .to_string()
                .contains(reason)
        );
    }
}

#[test]
fn a_finished_run_is_left_alone_and_a_larger_one_goes_on_from_it() {
    let scratch = Scratch::new();
    let command = "abc gaussian --dim 2 --out run --budget";
    let first = scratch.run(&format!("{command} 5e3")).finishes();
    let files = [
        "checkpoint",
        "draws.csv",
        "particles.csv",
        "summary.json",
        "report.html",
    ];
    let written = || {
        files.map(|file| {
            scratch
                .path("run")
                .join(file)
                .metadata()
                .unwrap()
                .modified()
                .unwrap()
        })
    };
    let (times, before) = (written(), scratch.summary("run"));
    assert_eq!(
        scratch.run(&format!("{command} 5e3 --threads 3")).stdout,
        first.stdout
    );
    assert_eq!(written(), times);

    scratch.run(&format!("{command} 5e4 --draws 77")).finishes();
    let after = scratch.summary("run");
    let history = |summary: &serde_json::Value| summary["history"].as_array().unwrap().clone();
    assert!(history(&after).starts_with(&history(&before)));
    assert!(after["tolerance"].as_f64() < before["tolerance"].as_f64());
    assert_eq!(read_csv(&scratch.path("run/draws.csv")).1.len(), 77);
}

#[test]
fn a_folder_with_another_run_or_a_damaged_checkpoint_is_refused() {
    let scratch = Scratch::new();
    let command = "abc gaussian --out run --dim 2";
    scratch.run(&format!("{command} --budget 3000")).finishes();
    let (draws, whole) = (
        scratch.read("run/draws.csv"),
        scratch.read("run/checkpoint"),
    );
    fs::write(scratch.path("data.csv"), "1,2\n".repeat(50)).unwrap();
    for (change, cause) in [
        (
            "--budget 3000 --seed 2",
            "there the seed is 1, and here it is 2",
        ),
        ("--budget 3000 --observed data.csv", "data"),
        ("--budget 3000 --method classic", "method"),
        ("--budget 3000 --particles 99", "particles"),
        ("--budget 3000 --tolerance 1", "tolerance"),
        ("--budget 2000", "larger budget of 3,000"),
    ] {
        scratch.run(&format!("{command} {change}")).ends(2, cause);
    }
    scratch
        .run("mcmc gaussian --out run")
        .ends(2, "the sampler is abc");
    assert!(scratch.read("run/checkpoint") == whole);

    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 4;
    for (bytes, cause) in [
        (&whole[..999], "cut short"),
        (&[], "cut short"),
        (&flipped, "damaged"),
    ] {
        fs::write(scratch.path("run/checkpoint"), bytes).unwrap();
        scratch
            .run(&format!("{command} --budget 3000"))
            .ends(2, cause);
    }
    fs::remove_file(scratch.path("run/checkpoint")).unwrap();
    scratch
        .run(&format!("{command} --budget 3000"))
        .ends(2, "no checkpoint");
    assert!(scratch.read("run/draws.csv") == draws);
}

#[test]
fn every_listed_abc_model_runs() {
    let scratch = Scratch::new();
    let list = scratch.run("list").ends(0, "eight-schools").stdout;
    let entries = list
        .lines()
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let models: Vec<_> = entries.collect();
    assert_eq!(
        models,
        ["gaussian", "funnel", "banana", "shell", "gene", "influenza"]
    );
    for model in models {
        scratch
            .run(&format!("abc {model} --budget 3000"))
            .finishes();
    }
}
