//! `agnesi new`: a working model to edit.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use super::{Exit, print};
use crate::{driver::OrRefuse, external::shell_quote};

const MODEL: &str = include_str!("templates/model.toml");
const OBSERVED: &str = include_str!("templates/observed.csv");
const COMPILE: [&str; 6] = ["cc", "-O2", "-o", "simulate", "simulate.c", "-lm"];

#[derive(clap::Args)]
pub struct Args {
    /// The folder to write the model to
    dir: PathBuf,
    /// The language of the simulator
    #[arg(long, value_enum, default_value = "python", ignore_case = true)]
    language: Language,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
enum Language {
    Python,
    R,
    C,
}

impl Language {
    fn command(self) -> &'static str {
        match self {
            Self::Python => r#"["python3", "simulate.py"]"#,
            Self::R => r#"["Rscript", "simulate.R"]"#,
            Self::C => r#"["./simulate"]"#,
        }
    }

    /// The simulator's file name and text.
    fn source(self) -> (&'static str, &'static str) {
        match self {
            Self::Python => ("simulate.py", include_str!("templates/simulate.py")),
            Self::R => ("simulate.R", include_str!("templates/simulate.R")),
            Self::C => ("simulate.c", include_str!("templates/simulate.c")),
        }
    }
}

/// Writes the model's files, and builds the simulator if it is in C. Nothing is overwritten.
pub fn run(Args { dir, language }: Args) -> Result<Exit> {
    let model = MODEL.replace(Language::Python.command(), language.command());
    let files = [
        ("model.toml", model.as_str()),
        ("observed.csv", OBSERVED),
        language.source(),
    ];
    let built = (language == Language::C).then_some("simulate");
    make_room(&dir, files.iter().map(|file| file.0).chain(built)).or_refuse()?;
    for (name, text) in files {
        let path = dir.join(name);
        fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        print(format_args!("Wrote {}", path.display()))?;
    }
    if built.is_some() {
        compile(&dir).with_context(|| {
            format!(
                "build the simulator yourself, with `{}` in that folder",
                COMPILE.join(" ")
            )
        })?;
    }
    print(format_args!(
        "Fit it with: agnesi abc {} --out {}",
        shell_quote(&dir.join("model.toml")),
        shell_quote(&dir.join("run"))
    ))?;
    Ok(Exit::Passed)
}

fn make_room<'a>(dir: &Path, names: impl Iterator<Item = &'a str>) -> Result<()> {
    for path in names.map(|name| dir.join(name)) {
        ensure!(
            !path.exists(),
            "{} exists already: choose another folder",
            path.display()
        );
    }
    fs::create_dir_all(dir).with_context(|| format!("cannot create {}", dir.display()))
}

fn compile(dir: &Path) -> Result<()> {
    let [compiler, arguments @ ..] = COMPILE;
    let status = Command::new(compiler)
        .args(arguments)
        .current_dir(dir)
        .status();
    let status = status.context("cannot start the C compiler")?;
    ensure!(status.success(), "the C compiler ended with {status}");
    Ok(())
}
