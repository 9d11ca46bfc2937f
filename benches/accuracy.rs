//! Scores `agnesi abc` against the reference posteriors, on the data in `tests/data`.
//!
//! ```text
//! cargo bench --bench accuracy -- gaussian shell --dim 12 --seeds 11 -- --budget 1e6 --refine off
//! ```
//!
//! It runs the real program, so any of its options can follow the second `--`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use agnesi_harness::driver::{available_threads, parallel_map};
use agnesi_harness::input::Table;
use agnesi_harness::metrics::{DIRECTIONS, Sample, sliced_wasserstein};
use agnesi_harness::output::text;
use agnesi_harness::problems::{Kind, Problem};
use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde::Deserialize;

const REFERENCE_DRAWS: usize = 4000;

const COLUMNS: [&str; 12] = [
    "problem",
    "refined",
    "doubtful",
    "SWD",
    "worst SWD",
    "sd ratio",
    "least sd ratio",
    "sd / exact ABC",
    "radius sd ratio",
    "ESS",
    "tolerance",
    "simulations",
];

/// Prints medians over seeds. An sd ratio is ours over the reference's, as a root mean square over
/// the parameters. The radius's is what sees the thickness of Shell.
#[derive(Parser)]
struct Args {
    /// The problems to score
    #[arg(default_values = ["gaussian", "funnel", "banana", "shell", "gene"])]
    problems: Vec<String>,
    /// The dimension [default: 12 for problems with stored data]
    #[arg(long)]
    dim: Option<usize>,
    /// Uses the seeds from 1 to this
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u16).range(1..))]
    seeds: u16,
    /// How many seeds to run at once
    #[arg(long, default_value_t = available_threads())]
    threads: usize,
    /// Also prints a row for each seed
    #[arg(long)]
    each: bool,
    /// Options for `agnesi abc`
    #[arg(last = true)]
    options: Vec<String>,
}

#[derive(Deserialize)]
struct Summary {
    estimator: String,
    ess: f64,
    tolerance: f64,
    simulations: f64,
}

struct Score {
    summary: Summary,
    doubtful: bool,
    swd: f64,
    sd_ratio: f64,
    abc_sd_ratio: f64,
    radius_sd_ratio: f64,
}

struct Subject {
    problem: Problem,
    data: Option<PathBuf>,
    reference: Sample,
}

fn main() -> Result<()> {
    // Cargo adds this flag after all others.
    let args = Args::parse_from(env::args().filter(|arg| arg != "--bench"));
    let mut rows = Vec::new();
    for name in &args.problems {
        let kind = Kind::from_name(name).with_context(|| format!("there is no problem {name}"))?;
        let subject = Subject::new(kind, args.dim)?;
        let scores = parallel_map(args.seeds.into(), args.threads, |k| {
            subject.score(k + 1, &args.options)
        })?;
        if args.each {
            rows.extend(
                scores
                    .chunks(1)
                    .zip(1..)
                    .map(|(one, seed)| row(format!("  seed {seed}"), one)),
            );
        }
        rows.push(row(
            format!("{name}, d = {}", subject.problem.dim()),
            &scores,
        ));
    }
    println!("{}", text::table(&COLUMNS, &rows));
    Ok(())
}

impl Subject {
    /// Takes the stored data where there are some, and generated data otherwise.
    fn new(kind: Kind, dim: Option<usize>) -> Result<Self> {
        let file = format!(
            "tests/data/{}_d{}_observed.csv",
            kind.name(),
            dim.unwrap_or(12)
        );
        let data =
            Some(Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).filter(|path| path.exists());
        let problem = match &data {
            Some(path) => Problem::from_file(kind, dim.or(Some(12)), path)?,
            None => Problem::generated(kind, dim)?,
        };
        let reference = problem.reference(REFERENCE_DRAWS, 0)?;
        Ok(Self {
            problem,
            data,
            reference,
        })
    }

    fn score(&self, seed: usize, options: &[String]) -> Result<Score> {
        let folder = tempfile::tempdir()?;
        let mut command = Command::new(env!("CARGO_BIN_EXE_agnesi"));
        command.args([
            "abc",
            self.problem.kind().name(),
            "--quiet",
            "--threads",
            "1",
        ]);
        command.args([
            "--dim",
            &self.problem.dim().to_string(),
            "--seed",
            &seed.to_string(),
        ]);
        if let Some(path) = &self.data {
            command.arg("--observed").arg(path);
        }
        let output = command
            .arg("--out")
            .arg(folder.path())
            .args(options)
            .output()?;
        let code = output.status.code();
        ensure!(
            matches!(code, Some(0 | 3)),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );

        let summary: Summary =
            serde_json::from_slice(&fs::read(folder.path().join("summary.json"))?)?;
        let sample = self.read(folder.path(), summary.is_refined())?;
        let exact = self
            .problem
            .abc_reference(summary.tolerance, 10 * REFERENCE_DRAWS, 0)
            .ok();
        Ok(Score {
            doubtful: code == Some(3),
            swd: sliced_wasserstein(&sample, &self.reference, DIRECTIONS),
            sd_ratio: sd_ratio(&sample, &self.reference),
            abc_sd_ratio: exact
                .filter(|_| !summary.is_refined())
                .map_or(f64::NAN, |exact| sd_ratio(&sample, &exact)),
            radius_sd_ratio: sd_ratio(&sample.radii(), &self.reference.radii()),
            summary,
        })
    }

    /// The run's estimate: refined draws, or else the particles with their weights.
    fn read(&self, folder: &Path, refined: bool) -> Result<Sample> {
        let table = Table::read(&folder.join(if refined {
            "draws.csv"
        } else {
            "particles.csv"
        }))?;
        let dim = self.reference.dim();
        let rows = table
            .rows()
            .flat_map(|row| &row[row.len() - dim..])
            .copied()
            .collect();
        let weights = table
            .rows()
            .map(|row| if refined { 1.0 } else { row[0] })
            .collect();
        Ok(Sample::weighted(dim, rows, weights))
    }
}

impl Summary {
    fn is_refined(&self) -> bool {
        self.estimator == "refined"
    }
}

fn sd_ratio(sample: &Sample, reference: &Sample) -> f64 {
    let squares = sample
        .sd()
        .into_iter()
        .zip(reference.sd())
        .map(|(ours, exact)| (ours / exact).powi(2));
    (squares.sum::<f64>() / sample.dim() as f64).sqrt()
}

fn row(name: String, scores: &[Score]) -> Vec<String> {
    let count = |is: fn(&Score) -> bool| {
        format!(
            "{}/{}",
            scores.iter().filter(|s| is(s)).count(),
            scores.len()
        )
    };
    let quantile = |share: f64, of: fn(&Score) -> f64| {
        let mut values: Vec<f64> = scores
            .iter()
            .map(of)
            .filter(|value| !value.is_nan())
            .collect();
        values.sort_by(f64::total_cmp);
        let rank = (share * values.len().saturating_sub(1) as f64).round() as usize;
        values
            .get(rank)
            .map_or("-".to_owned(), |&value| text::figure(value))
    };
    vec![
        name,
        count(|score| score.summary.is_refined()),
        count(|score| score.doubtful),
        quantile(0.5, |score| score.swd),
        quantile(1.0, |score| score.swd),
        quantile(0.5, |score| score.sd_ratio),
        quantile(0.0, |score| score.sd_ratio),
        quantile(0.5, |score| score.abc_sd_ratio),
        quantile(0.5, |score| score.radius_sd_ratio),
        quantile(0.5, |score| score.summary.ess),
        quantile(0.5, |score| score.summary.tolerance),
        quantile(0.5, |score| score.summary.simulations),
    ]
}
