//! How one run is carried out: its name, its workers and its folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use agnesi::checkpoint::{self, Checkpoint};
use anyhow::{Context, Result};

use super::folder::{Folder, unreadable};
use super::{Cluster, OrRefuse, Progress, available_threads};
use crate::output::{Draws, Outcome, Sampler, Verdict};

/// The seed of a run that is given none.
pub const DEFAULT_SEED: u64 = 1;

/// How one run is carried out.
#[derive(Clone, Debug)]
pub struct Run {
    /// The model's name, for progress and the report.
    pub model: String,
    /// The seed.
    pub seed: u64,
    /// The number of workers. It never changes the result.
    pub threads: usize,
    /// The folder for the checkpoint and the result files.
    pub out: Option<PathBuf>,
    /// The time between checkpoints. It is stretched if they would take over a tenth of the run.
    pub checkpoint_interval: Duration,
    /// Whether to keep progress off standard error.
    pub quiet: bool,
    /// The shell command that repeats the run.
    pub command: Option<String>,
    /// Which replicate this is, counted from 1, if it is one of several.
    pub replicate: Option<usize>,
    pub(super) cluster: Cluster,
    identity: Vec<(String, String)>,
    settings: Vec<(String, String)>,
}

/// A run that has claimed its folder.
pub struct Started {
    pub(super) run: Run,
    pub(super) saved: Option<Vec<u8>>,
    pub(super) folder: Option<Folder>,
}

impl Run {
    /// A run of the named model on all cores, with progress and without files.
    pub fn new(model: impl Into<String>) -> Self {
        Self {
            model: model.into(),
            seed: DEFAULT_SEED,
            threads: available_threads(),
            out: None,
            checkpoint_interval: Duration::from_secs(2),
            quiet: false,
            command: None,
            replicate: None,
            cluster: Cluster::default(),
            identity: Vec::new(),
            settings: Vec::new(),
        }
    }

    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the number of workers.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Keeps a checkpoint and the result files in `folder`, and goes on from a checkpoint there.
    pub fn out(self, folder: impl AsRef<Path>) -> Self {
        Self {
            out: Some(folder.as_ref().to_owned()),
            ..self
        }
    }

    /// Spreads the work over the ranks of `cluster`, with `threads` workers on each.
    ///
    /// On all ranks but the first, the run then ends with [`Dismissed`](super::Dismissed).
    pub fn on(self, cluster: &Cluster) -> Self {
        Self {
            cluster: cluster.clone(),
            ..self
        }
    }

    /// Shows no progress.
    pub fn quiet(self) -> Self {
        Self {
            quiet: true,
            ..self
        }
    }

    /// Records a setting that identifies the run: a folder with another value is refused.
    pub fn identify(mut self, name: &str, value: impl ToString) -> Self {
        self.identity.push((name.to_owned(), value.to_string()));
        self.show(name, value)
    }

    /// Identifies the run by something long, such as its data or the source of its model.
    pub fn fingerprint(mut self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        let hash = blake3::hash(contents.as_ref()).to_hex();
        self.identity
            .push((format!("fingerprint of the {name}"), hash[..16].to_owned()));
        self
    }

    /// Identifies the run by a list of numbers.
    pub fn fingerprint_numbers(self, name: &str, numbers: &[f64]) -> Self {
        let bytes: Vec<u8> = numbers
            .iter()
            .flat_map(|number| number.to_le_bytes())
            .collect();
        self.fingerprint(name, bytes)
    }

    /// Records a setting that may change when the run goes on, such as the budget.
    pub fn show(mut self, name: &str, value: impl ToString) -> Self {
        self.settings.push((name.to_owned(), value.to_string()));
        self
    }

    /// Puts together what the run found.
    pub(super) fn outcome(
        &self,
        method: &str,
        draws: Draws,
        verdict: Verdict,
        sampler: Sampler,
    ) -> Outcome {
        Outcome {
            model: self.model.clone(),
            method: method.to_owned(),
            seed: self.seed,
            command: self.command.clone(),
            settings: self.settings.clone(),
            parameters: draws.parameters(),
            draws,
            prior_draws: None,
            verdict,
            sampler,
        }
    }

    /// Claims the folder for the named sampler. A folder with a different run is refused.
    pub(super) fn start(&self, sampler: &str) -> Result<Started> {
        let mut started = Started {
            run: self.clone(),
            folder: None,
            saved: None,
        };
        if let (Some(path), 0) = (&self.out, self.rank()) {
            let mut identity = vec![
                ("sampler".to_owned(), sampler.to_owned()),
                ("seed".to_owned(), self.seed.to_string()),
            ];
            identity.extend_from_slice(&self.identity);
            let (folder, saved) =
                Folder::open(path, &identity, self.checkpoint_interval).or_refuse()?;
            (started.folder, started.saved) = (Some(folder), saved);
        }
        // No rank may touch the folder before the first has accepted it.
        self.cluster.share(&mut ())?;
        Ok(started)
    }

    /// This process's number among the MPI ranks, which is 0 without MPI.
    pub fn rank(&self) -> usize {
        self.cluster.rank()
    }

    pub(super) fn progress(&self, unit: &'static str, done: u64, total: u64) -> Progress {
        let prefix = self
            .replicate
            .map_or(self.model.clone(), |k| format!("replicate {k}"));
        Progress::new(self.quiet || self.rank() > 0, prefix, unit, done, total)
    }
}

impl Started {
    /// Hands the folder's checkpoint to `read`, if there is one.
    pub(super) fn resume<R>(
        &self,
        read: impl FnOnce(Checkpoint<'_>) -> Result<R, checkpoint::Error>,
    ) -> Result<Option<R>> {
        let (Some(saved), Some(out)) = (&self.saved, &self.run.out) else {
            return Ok(None);
        };
        Checkpoint::open(saved)
            .and_then(read)
            .map(Some)
            .with_context(|| unreadable(out))
            .or_refuse()
    }

    /// Writes the result files, if the run has a folder, and lets go of it.
    pub fn publish(self, outcome: &Outcome) -> Result<()> {
        self.folder.map_or(Ok(()), |folder| folder.publish(outcome))
    }
}

/// A variant's name, as the command line spells it.
pub(super) fn lower_case(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}
