//! The options that both samplers take, and the replicates, output and exit code that follow.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Exit, parse, print};
use crate::driver::{
    Cluster, DEFAULT_SEED, Dismissed, Interrupted, OrRefuse, Run, available_threads, parallel_map,
    remark,
};
use crate::output::{Outcome, Spread};

pub const MAX_THREADS: u64 = 4096;
const MAX_REPLICATES: u64 = 1000;

/// The options of both `abc` and `mcmc`.
#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct Shared {
    /// The seed of all random numbers
    #[arg(long, value_name = "S", default_value_t = DEFAULT_SEED, value_parser = parse::whole)]
    seed: u64,

    /// Workers; the result does not depend on them [default: one for each core, or for each MPI rank]
    #[arg(long, value_name = "T", value_parser = parse::count::<usize>(MAX_THREADS))]
    threads: Option<usize>,

    /// Run the seeds S, S+1, ... side by side, each in DIR/replicate-K, and print their spread
    #[arg(long, value_name = "R", value_parser = parse::count::<usize>(MAX_REPLICATES))]
    replicates: Option<usize>,

    /// Keep the results and a checkpoint in this folder; the same command goes on from there
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// The time between checkpoints [default: 2]
    #[arg(long, value_name = "SECONDS", requires = "out", value_parser = parse::seconds)]
    save_every: Option<Duration>,

    /// Show no progress
    #[arg(long, short)]
    quiet: bool,
}

impl Shared {
    /// Calls `sample` once, or once for each replicate, and prints the result with its verdict.
    pub fn run(&self, model: &str, sample: impl Fn(Run) -> Result<Outcome> + Sync) -> Result<Exit> {
        let exit = Cluster::launch(|cluster| self.run_on(cluster, model, sample))?;
        Ok(exit.unwrap_or(Exit::Passed))
    }

    fn run_on(
        &self,
        cluster: &Cluster,
        model: &str,
        sample: impl Fn(Run) -> Result<Outcome> + Sync,
    ) -> Result<Exit> {
        self.check_folder().or_refuse()?;
        let alone = cluster.size() == 1;
        let threads = self
            .threads
            .unwrap_or(if alone { available_threads() } else { 1 });
        let sample = |run: Run| sample(run.on(cluster));
        let passed = match self.replicates {
            None => sample(self.plan(model, None, threads))
                .and_then(|outcome| print(&outcome).map(|()| outcome.verdict.passed())),
            Some(count) => {
                // The ranks of a cluster work on one run at a time.
                let abreast = if alone { count.min(threads) } else { 1 };
                let replicate = |index| {
                    let share = threads / abreast + usize::from(index < threads % abreast);
                    match sample(self.plan(model, Some(index), share)) {
                        Err(error) if error.is::<Dismissed>() => Ok(Spread::default()),
                        outcome => outcome.map(Spread::of),
                    }
                };
                parallel_map(count, abreast, replicate).and_then(|replicates| {
                    ensure!(cluster.rank() == 0, Dismissed);
                    let spread: Spread = replicates.into_iter().collect();
                    print(&spread).map(|()| spread.passed())
                })
            }
        };
        let passed = passed.map_err(|error| self.explain(error))?;
        if let (Some(out), false) = (&self.out, self.quiet) {
            remark(format_args!("\nThe files are in {}.", out.display()));
        }
        Ok(if passed { Exit::Passed } else { Exit::Doubtful })
    }

    fn plan(&self, model: &str, replicate: Option<usize>, threads: usize) -> Run {
        let seed = self.seed.wrapping_add(replicate.unwrap_or(0) as u64);
        let mut run = Run::new(model).seed(seed).threads(threads);
        run.replicate = replicate.map(|index| index + 1);
        run.quiet = self.quiet;
        run.checkpoint_interval = self.save_every.unwrap_or(run.checkpoint_interval);
        run.command = Some(command(seed));
        run.out = self.out.as_ref().map(|out| match run.replicate {
            Some(number) => replicate_folder(out, number),
            None => out.clone(),
        });
        run
    }

    /// Keeps a single run and a set of replicates out of each other's folders.
    fn check_folder(&self) -> Result<()> {
        let Some(out) = &self.out else {
            return Ok(());
        };
        let (other, holds) = match self.replicates {
            Some(_) => (out.join("checkpoint"), "a single run"),
            None => (
                replicate_folder(out, 1).join("checkpoint"),
                "a run with --replicates",
            ),
        };
        ensure!(
            !other.exists(),
            "{} holds a different run: {holds}. Choose another folder",
            out.display()
        );
        Ok(())
    }

    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        match (error.is::<Interrupted>(), &self.out) {
            (false, _) => error,
            (true, Some(_)) => error.context("interrupted; the same command goes on from here"),
            (true, None) => error.context("interrupted; with --out DIR, a run can be resumed"),
        }
    }
}

fn replicate_folder(out: &Path, number: usize) -> PathBuf {
    out.join(format!("replicate-{number}"))
}

/// The command that repeats one seed of this run, without the options that cannot change a result.
fn command(seed: u64) -> String {
    const WITH_VALUE: [&str; 6] = [
        "--save-every",
        "--instructions",
        "--seed",
        "--threads",
        "--replicates",
        "--out",
    ];
    let mut given = std::env::args_os()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned());
    let mut words = vec!["agnesi".to_owned()];
    while let Some(word) = given.next() {
        let option = word.split('=').next().unwrap_or_default();
        if WITH_VALUE.contains(&word.as_str()) {
            given.next();
        } else if !WITH_VALUE.contains(&option) && word != "--quiet" && word != "-q" {
            words.push(word);
        }
    }
    // After the subcommand, and so before any `--`.
    let place = words.len().min(2);
    words.splice(place..place, ["--seed".to_owned(), seed.to_string()]);
    shell_words::join(words)
}
