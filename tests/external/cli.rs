//! Model files through the command line.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use serde_json::Value;
use tempfile::TempDir;

use crate::program::{assert_all_end, assert_mentions};

const MODEL: &str = r#"
[parameters]
n = { prior = "integer-uniform", low = 1, high = 40 }
chance = { prior = "fixed", value = 50 }

[simulator]
command = ["sh", "model.sh"]

[data]
observed = [10]
"#;

/// Tosses `n` coins with the shell's arithmetic, a linear congruential generator's top bits.
const TOSSES: &str = r#"
while read seed n chance; do
    FAULT
    heads=0
    while [ $n -gt 0 ]; do
        : $((seed = (seed * 1103515245 + 12345) % 2147483648))
        : $((heads += seed * 100 / 2147483648 < chance)) $((n -= 1))
    done
    echo $heads
done
"#;

struct Project(TempDir);

struct Finished {
    code: Option<i32>,
    /// Standard output and then standard error, with each run of white space made one space.
    text: String,
}

impl Project {
    fn new(model: &str, script: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("model.toml"), model).unwrap();
        fs::write(folder.path().join("model.sh"), script).unwrap();
        Self(folder)
    }

    fn tosses(fault: &str) -> Self {
        Self::new(MODEL, &TOSSES.replace("FAULT", fault))
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_agnesi"));
        command.args(arguments.split(' ')).current_dir(self.path());
        command
    }

    fn run(&self, arguments: &str) -> Finished {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Finished {
            code: output.status.code(),
            text: text.split_whitespace().collect::<Vec<_>>().join(" "),
        }
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path().join(file)).unwrap()
    }

    fn summary(&self) -> Value {
        serde_json::from_str(&self.read("run/summary.json")).unwrap()
    }

    /// Checks the first parameter's mean and sd to four standard errors of a law with light tails.
    #[track_caller]
    fn assert_posterior(&self, mean: f64, sd: f64, ess: &str) {
        let summary = self.summary();
        let found = |key| summary["parameters"][0][key].as_f64().unwrap();
        let error = 4.0 * sd / summary[ess].as_f64().unwrap().sqrt();
        assert!(error < sd / 2.0, "{summary}");
        assert!((found("mean") - mean).abs() < error, "{summary}");
        assert!((found("sd") - sd).abs() < error, "{summary}");
    }
}

impl Finished {
    #[track_caller]
    fn assert(&self, code: i32, parts: &[&str]) {
        assert_eq!(self.code, Some(code), "{}", self.text);
        assert_mentions(&self.text, parts);
    }
}

#[test]
fn a_simulator_gives_the_exact_posterior_and_the_same_bytes_with_any_workers() {
    let project = Project::tosses(":");
    project
        .run("abc model.toml --out run --threads 1")
        .assert(0, &[]);
    // Given 10 heads, n - 10 is negative binomial, and the prior's edge cuts off 0.07% of it.
    project.assert_posterior(20.984, 4.655, "ess");
    project
        .run("abc model.toml --out other --threads 7")
        .assert(0, &[]);
    for file in ["draws.csv", "particles.csv"] {
        assert!(project.read(&format!("run/{file}")) == project.read(&format!("other/{file}")));
    }
    project
        .run("replay run 0")
        .assert(0, &["call 0: seed = ", "chance = 50"]);
}

#[test]
fn a_low_soft_limit_on_open_files_does_not_limit_the_workers() {
    let project = Project::tosses(":");
    let script = r#"ulimit -S -n 32; exec "$0" --instructions baseline abc model.toml --threads 32 --out run"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_agnesi")]);
    let output = shell.current_dir(project.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(
        project.summary()["command"],
        "agnesi abc --seed 1 model.toml"
    );
}

#[test]
fn a_likelihood_is_multiplied_by_the_prior() {
    let model = r#"
        parameters.rate = { prior = "gamma", shape = 6, rate = 1 }
        likelihood.command = ["sh", "model.sh"]
    "#;
    // The likelihood exp(-rate) turns Gamma(6, 1) into Gamma(6, 2).
    let project = Project::new(model, "while read seed rate; do echo -$rate; done");
    project.run("mcmc model.toml --out run").assert(0, &[]);
    project.assert_posterior(3.0, 1.5_f64.sqrt(), "min_ess");
}

#[test]
fn a_likelihood_that_replies_nan_is_reported() {
    let model = r#"
        parameters.x = { prior = "uniform", low = 0, high = 1, start = 0.5 }
        likelihood.command = ["sh", "model.sh"]
    "#;
    let script = "while read seed x; do case $x in 0.9*) echo nan;; *) echo 0;; esac; done";
    let finished = Project::new(model, script).run("mcmc model.toml --out run");
    finished.assert(3, &["replied nan", "x = 0.9"]);
}

#[test]
fn the_command_in_a_crash_warning_repeats_the_crash() {
    let project = Project::tosses("[ $n = 40 ] && { echo too many coins >&2; exit 4; }");
    let finished = project.run("abc model.toml --out run --budget 2000");
    finished.assert(
        3,
        &[
            "crashed",
            "seed = ",
            "n = 40, chance = 50",
            "too many coins",
        ],
    );
    assert!(project.summary()["failed"].as_u64().unwrap() > 0);
    let (_, command) = finished.text.split_once("agnesi replay ").unwrap();
    let words: Vec<_> = command.split(' ').take(2).collect();
    let replayed = project.run(&format!("replay {}", words.join(" ")));
    replayed.assert(1, &["n = 40", "too many coins", "exit status: 4"]);
}

#[test]
fn a_broken_program_fails_the_run_and_a_broken_file_is_refused() {
    let project = Project::tosses("echo Starting up");
    project
        .run("abc model.toml")
        .assert(1, &["\"Starting up\"", "messages to standard error"]);
    project.run("mcmc model.toml").assert(2, &["[likelihood]"]);
    project
        .run("abc model.toml --observed none.csv")
        .assert(2, &["none.csv"]);
    project
        .run("replay . 0")
        .assert(2, &["not the folder of a run"]);
    project.run("abc .").assert(2, &["is a folder"]);
    project
        .run("abc student-t")
        .assert(2, &["a model for `agnesi mcmc`"]);
}

#[test]
fn a_command_that_cannot_start_is_refused_with_the_likely_slip() {
    for (program, advice) in [
        ("./absent", "No such file"),
        ("sh model.sh", "its own quotes"),
        ("model.sh", "or ./ if it is executable"),
        ("./model.sh", "make it executable"),
    ] {
        let project = Project::new(&MODEL.replace(r#"sh", "model.sh"#, program), "");
        project
            .run("abc model.toml")
            .assert(2, &["cannot start", program, advice]);
    }
}

#[test]
fn a_folder_is_refused_once_its_script_has_changed() {
    let project = Project::tosses(":");
    project.run("abc model.toml --out run --budget 1000");
    fs::write(project.path().join("model.sh"), "exit 1").unwrap();
    let finished = project.run("abc model.toml --out run --budget 1000");
    finished.assert(2, &["different run", "program"]);
}

#[test]
fn no_process_outlives_a_run_that_is_signalled() {
    for (signal, code) in [("KILL", None), ("INT", Some(130)), ("TERM", Some(130))] {
        let project = Project::tosses("trap '' INT TERM; sleep 600 & echo $$ $! >> pids; wait");
        let mut command = project.command("abc model.toml --out run --threads 1");
        let mut agnesi = command.stderr(Stdio::null()).spawn().unwrap();
        let pids = project.path().join("pids");
        while fs::read(&pids).unwrap_or_default().is_empty() {
            assert_eq!(agnesi.try_wait().unwrap(), None);
            thread::sleep(Duration::from_millis(10));
        }
        let kill = format!("kill -s {signal} {}", agnesi.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
        assert_eq!(agnesi.wait().unwrap().code(), code);
        assert_all_end(&pids);
    }
}

#[test]
fn a_new_model_works_and_overwrites_nothing() {
    let project = Project::tosses(":");
    project
        .run("new . --language python")
        .assert(2, &["model.toml exists"]);
    assert_eq!(project.read("model.toml"), MODEL);
    // Rust links with cc, so it is there.
    project
        .run("new c --language c")
        .assert(0, &["agnesi abc c/model.toml"]);
    project
        .run("abc c/model.toml --out run")
        .assert(0, &["scale", "shape"]);
    let moved = "median,upper_quartile,lower_quartile\n783,1243,436\n";
    fs::write(project.path().join("c/observed.csv"), moved).unwrap();
    project.run("abc c/model.toml --out moved").assert(0, &[]);
    assert!(project.read("moved/draws.csv") == project.read("run/draws.csv"));
}
