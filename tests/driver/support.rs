//! What the tests share.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

pub fn read_csv(path: &Path) -> (Vec<String>, Vec<Vec<f64>>) {
    let mut table = csv::Reader::from_path(path).unwrap();
    let header = table.headers().unwrap().iter().map(str::to_owned).collect();
    (header, table.deserialize().map(Result::unwrap).collect())
}

/// A folder to run `agnesi` in.
pub struct Scratch(pub tempfile::TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    /// Checks the exit code, and that the result or the error has `phrase` in it.
    #[track_caller]
    pub fn ends(self, code: i32, phrase: &str) -> Self {
        let text = if matches!(code, 0 | 3) {
            &self.stdout
        } else {
            &self.stderr
        };
        assert!(
            self.code == Some(code) && text.contains(phrase),
            "no {code} with {phrase:?}: {self:#?}"
        );
        self
    }

    /// Checks that there is a result, whatever the verdict on it.
    #[track_caller]
    pub fn finishes(self) -> Self {
        assert!(matches!(self.code, Some(0 | 3)), "{self:#?}");
        self
    }
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, file: &str) -> std::path::PathBuf {
        self.0.path().join(file)
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_agnesi"));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0);
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    pub fn read(&self, file: &str) -> Vec<u8> {
        fs::read(self.path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    pub fn summary(&self, run: &str) -> Value {
        serde_json::from_slice(&self.read(&format!("{run}/summary.json"))).unwrap()
    }

    /// Checks that two runs left the same CSV files.
    #[track_caller]
    pub fn assert_same(&self, run: &str, other: &str) {
        let read = |run, file| fs::read(self.path(run).join(file)).ok();
        assert!(read(run, "draws.csv").is_some(), "{run} has no draws");
        for file in ["draws.csv", "particles.csv"] {
            assert!(
                read(run, file) == read(other, file),
                "{run} and {other} differ in {file}"
            );
        }
    }
}
