//! Carries out plans in a folder, and goes on from whatever is already there.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::page::{self, Finding};
use super::plan::{Experiment, Job, Size};
use super::results::Results;
use crate::driver::{OrRefuse, Progress, interrupt, parallel_map};
use crate::output::write_atomically;

/// Says which release and size the folder's results are from.
const LABEL: &str = "reproduction.txt";
const REPORT: &str = "report.html";
const CLAIMS: &str = "claims.md";

/// A replicate that takes this long gets a file of its own until its experiment is finished.
const WORTH_KEEPING: Duration = Duration::from_secs(1);

/// A folder of experiments at one size.
#[derive(Clone, Debug)]
pub struct Reproduction {
    /// Where the files go.
    pub folder: PathBuf,
    /// How much work each experiment does.
    pub size: Size,
    /// How many replicates run at once. It never changes a result.
    pub threads: usize,
    /// Whether to keep progress off standard error.
    pub quiet: bool,
}

impl Reproduction {
    /// Runs those of `experiments` that the folder lacks, and returns their verdicts as text.
    ///
    /// The folder's report covers everything that is finished there, and is kept up to date as the
    /// experiments end.
    ///
    /// # Errors
    /// If the folder holds other work or cannot be written, or the run is interrupted.
    pub fn run(&self, experiments: &[Experiment]) -> Result<String> {
        self.claim_folder().or_refuse()?;
        let mut findings = Vec::new();
        for &experiment in super::ALL {
            let results = Results::read(&self.table(&experiment)).or_refuse()?;
            findings.push(results.map(|results| Finding {
                experiment,
                plan: (experiment.plan)(self.size),
                results,
            }));
        }
        let is_wanted = |experiment: &Experiment| {
            experiments
                .iter()
                .any(|wanted| wanted.name == experiment.name)
        };
        for (index, &experiment) in super::ALL.iter().enumerate().filter(|(_, e)| is_wanted(e)) {
            if findings[index].is_none() {
                let plan = (experiment.plan)(self.size);
                let results = self.measure(&experiment, &plan.jobs)?;
                findings[index] = Some(Finding {
                    experiment,
                    plan,
                    results,
                });
            }
            self.publish(
                findings[index].as_slice(),
                &findings.iter().flatten().collect::<Vec<_>>(),
            )?;
        }
        let wanted: Vec<_> = findings
            .iter()
            .flatten()
            .filter(|finding| is_wanted(&finding.experiment))
            .collect();
        Ok(format!(
            "{}\nThe figures are in {}",
            page::plain(&wanted, self.size),
            self.folder.join(REPORT).display()
        ))
    }

    fn table(&self, experiment: &Experiment) -> PathBuf {
        self.folder.join(format!("{}.csv", experiment.name))
    }

    fn claim_folder(&self) -> Result<()> {
        let (folder, path) = (self.folder.display(), self.folder.join(LABEL));
        let label = format!(
            "agnesi {}, {} size",
            env!("CARGO_PKG_VERSION"),
            self.size.name()
        );
        if path.exists() {
            let found = fs::read_to_string(&path)
                .with_context(|| format!("cannot read {}", path.display()))?;
            let found = found.trim();
            ensure!(
                found == label,
                "{folder} holds results of {found}, and this is {label}; choose another folder"
            );
            return Ok(());
        }
        let unusable = || format!("cannot use the folder {folder}");
        fs::create_dir_all(&self.folder).with_context(unusable)?;
        for entry in fs::read_dir(&self.folder).with_context(unusable)? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            let is_ours = name == REPORT
                || name == CLAIMS
                || super::ALL.iter().any(|e| name.starts_with(e.name));
            ensure!(
                !is_ours,
                "{folder} holds {name}, which could be overwritten; choose another folder"
            );
        }
        write(&path, &(label + "\n"))
    }

    /// Runs every replicate that has left no file, and replaces those files by the experiment's table.
    fn measure(&self, experiment: &Experiment, jobs: &[Job]) -> Result<Results> {
        let parts = self.folder.join(format!("{}.unfinished", experiment.name));
        let part = |index: usize| parts.join(format!("{index}.csv"));
        fs::create_dir_all(&parts).with_context(|| format!("cannot create {}", parts.display()))?;
        let kept = (0..jobs.len())
            .filter(|&index| part(index).exists())
            .count() as u64;
        let progress = Progress::new(
            self.quiet,
            experiment.name.into(),
            "runs",
            kept,
            jobs.len() as u64,
        );
        let progress = Mutex::new((progress, kept));
        let tables = parallel_map(jobs.len(), self.threads, |index| {
            interrupt::check()?;
            if let Some(results) = Results::read(&part(index))? {
                return Ok(results);
            }
            let started = Instant::now();
            let results = Results(jobs[index].run()?);
            if started.elapsed() >= WORTH_KEEPING {
                results.write(&part(index))?;
            }
            let (progress, done) = &mut *progress.lock().expect("no holder panics");
            *done += 1;
            progress.update(*done, String::new);
            Ok(results)
        })?;
        let results = Results(tables.into_iter().flat_map(|table| table.0).collect());
        results.write(&self.table(experiment))?;
        fs::remove_dir_all(&parts).with_context(|| format!("cannot remove {}", parts.display()))?;
        Ok(results)
    }

    fn publish(&self, new: &[Finding], all: &[&Finding]) -> Result<()> {
        for finding in new {
            for (number, figure) in (1..).zip(finding.figures(self.size)) {
                write(
                    &self
                        .folder
                        .join(format!("{}-{number}.svg", finding.experiment.name)),
                    &figure.svg(),
                )?;
            }
        }
        write(&self.folder.join(CLAIMS), &page::markdown(all, self.size))?;
        write(&self.folder.join(REPORT), &page::html(all, self.size))
    }
}

fn write(path: &Path, text: &str) -> Result<()> {
    write_atomically(path, |file| file.write_all(text.as_bytes()))
}
