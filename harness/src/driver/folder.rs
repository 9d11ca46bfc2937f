//! The folder that holds one run: its checkpoint and its results.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use agnesi::checkpoint::{self, Checkpoint, Save};
use anyhow::{Context, Result, bail, ensure};

use crate::output::{Outcome, Sampler, write_atomically};
use crate::report;

const CHECKPOINT: &str = "checkpoint";
const DRAWS: &str = "draws.csv";
const PARTICLES: &str = "particles.csv";
const SUMMARY: &str = "summary.json";
const REPORT: &str = "report.html";
const LOCK: &str = ".lock";

/// A run should work this many times as long as it spends on checkpoints.
const WORK_PER_SAVE: u32 = 10;
/// To that end the interval is stretched, by at most this factor.
const MOST_STRETCH: u32 = 30;

/// The names and values of everything that makes a run the one it is.
pub(super) type Identity = [(String, String)];

/// A folder that this process alone is using, for one run.
pub(super) struct Folder {
    path: PathBuf,
    label: Vec<u8>,
    interval: Duration,
    last_saved: Instant,
    /// How long the last checkpoint took to write.
    save_time: Duration,
    _lock: File,
}

impl Folder {
    /// Claims the folder, and returns its checkpoint if it has one of the same run.
    pub fn open(
        path: &Path,
        identity: &Identity,
        interval: Duration,
    ) -> Result<(Self, Option<Vec<u8>>)> {
        let unusable = || format!("cannot use the folder {}", path.display());
        fs::create_dir_all(path).with_context(unusable)?;
        let lock = File::create(path.join(LOCK)).with_context(unusable)?;
        // Some cluster file systems have no locks, which is no reason not to run.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another run is using {}", path.display());
        }
        let folder = Self {
            path: path.to_owned(),
            label: serde_json::to_vec(identity)?,
            interval,
            last_saved: Instant::now(),
            save_time: Duration::ZERO,
            _lock: lock,
        };
        let saved = folder.read_checkpoint(identity)?;
        Ok((folder, saved))
    }

    fn read_checkpoint(&self, identity: &Identity) -> Result<Option<Vec<u8>>> {
        let (folder, path) = (self.path.display(), self.path.join(CHECKPOINT));
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                for name in [DRAWS, PARTICLES, SUMMARY, REPORT] {
                    ensure!(
                        !self.path.join(name).exists(),
                        "{folder} holds {name} but no checkpoint that says of which run; \
                         choose another folder, or move that file away"
                    );
                }
                self.forget_calls()
                    .context("cannot clear the calls of an earlier attempt")?;
                return Ok(None);
            }
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let saved = saved_identity(&bytes).with_context(|| unreadable(&self.path))?;
        if let Some(difference) = difference(&saved, identity) {
            bail!(
                "{folder} holds a different run: {difference}. Choose another folder, or remove that one"
            );
        }
        Ok(Some(bytes))
    }

    /// An attempt that left no checkpoint may have logged calls, which are not this run's.
    fn forget_calls(&self) -> std::io::Result<()> {
        let calls = self.path.join("calls");
        if calls.join("program.json").exists() {
            for entry in fs::read_dir(calls)? {
                let path = entry?.path();
                if path.extension().is_some_and(|end| end == "jsonl") {
                    fs::remove_file(path)?;
                }
            }
        }
        Ok(())
    }

    /// Whether to save, now that one of `workers` has handed in `seconds` of work.
    ///
    /// A long job is saved at once, since the next chance may be as long in coming.
    pub fn save_is_due(&self, seconds: f64, workers: usize) -> bool {
        let affordable =
            (WORK_PER_SAVE * self.save_time).min(self.interval.saturating_mul(MOST_STRETCH));
        let long_job = self.interval.max(affordable * workers as u32);
        self.last_saved.elapsed() >= self.interval.max(affordable)
            || seconds >= long_job.as_secs_f64()
    }

    /// Replaces the checkpoint. If that fails, the earlier one is still there.
    pub fn save(&mut self, state: &impl Save) -> Result<()> {
        let started = Instant::now();
        write_atomically(&self.path.join(CHECKPOINT), |file| {
            let mut written = Ok(());
            let encoded = checkpoint::write(&self.label, state, |bytes| {
                written = file.write_all(bytes);
                written
                    .as_ref()
                    .copied()
                    .map_err(|_| checkpoint::Error::Unwritable)
            });
            written.and(encoded.map_err(std::io::Error::other))
        })?;
        (self.last_saved, self.save_time) = (Instant::now(), started.elapsed());
        Ok(())
    }

    /// Writes the result files, unless they hold this very result already.
    pub fn publish(&self, outcome: &Outcome) -> Result<()> {
        let path = |name| self.path.join(name);
        let summary = outcome.summary_json();
        // The summary goes first and comes back last, so it vouches for the other files.
        let current = fs::read_to_string(path(SUMMARY)).is_ok_and(|old| old == summary);
        if !current && path(SUMMARY).exists() {
            fs::remove_file(path(SUMMARY)).context("cannot replace the old summary")?;
        }
        let wanted = |name| Some(path(name)).filter(|path| !current || !path.exists());
        if let Some(path) = wanted(DRAWS) {
            outcome.draws.write_csv(&path)?;
        }
        if let (Some(path), Sampler::Abc(abc)) = (wanted(PARTICLES), &outcome.sampler) {
            abc.particles.write_csv(&path, outcome.draws.names())?;
        }
        if let Some(path) = wanted(REPORT) {
            let page = report::of_run(outcome);
            write_atomically(&path, |file| file.write_all(page.as_bytes()))?;
        }
        if let Some(path) = wanted(SUMMARY) {
            write_atomically(&path, |file| file.write_all(summary.as_bytes()))?;
        }
        Ok(())
    }
}

/// A checkpoint in memory, to pass to another worker.
pub(super) fn to_bytes(state: &impl Save) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    checkpoint::write(&[], state, |bytes| {
        all.extend_from_slice(bytes);
        Ok(())
    })?;
    Ok(all)
}

/// What to say about a checkpoint that cannot be used.
pub(super) fn unreadable(folder: &Path) -> String {
    format!(
        "cannot go on from {} (to start again, choose another folder or remove this one)",
        folder.join(CHECKPOINT).display()
    )
}

fn saved_identity(bytes: &[u8]) -> Result<Vec<(String, String)>> {
    serde_json::from_slice(Checkpoint::open(bytes)?.label()).context("another program wrote it")
}

/// The first respect in which two runs differ.
fn difference(saved: &Identity, wanted: &Identity) -> Option<String> {
    fn value<'a>(identity: &'a Identity, name: &str) -> &'a str {
        identity
            .iter()
            .find(|(key, _)| key == name)
            .map_or("not set", |(_, value)| value)
    }
    wanted.iter().chain(saved).find_map(|(name, _)| {
        let (was, is) = (value(saved, name), value(wanted, name));
        (was != is).then(|| format!("there the {name} is {was}, and here it is {is}"))
    })
}
