//! The record of a run's calls, from which failures are reported and calls are replayed.
//!
//! `calls/program.json` holds the command. Each process of a run appends JSON lines to its own
//! `calls/RANK.jsonl`, since network file systems do not keep appends from several hosts apart.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Request;
use crate::{input::Command, output::write_atomically};

/// Why a call gave no result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Cause {
    /// With the exit status or signal, in words.
    Crash(String),
    Timeout,
    Nan,
}

impl Cause {
    pub(super) fn verb(&self) -> &'static str {
        match self {
            Self::Crash(_) => "crashed",
            Self::Timeout => "timed out",
            Self::Nan => "replied nan or +inf",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Failure {
    pub(super) cause: Cause,
    pub(super) stderr: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) number: u64,
    pub(super) request: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) failure: Option<Failure>,
}

impl Record {
    pub(super) fn new(request: &Request, failure: Option<Failure>) -> Self {
        Self {
            number: request.number,
            request: request.line.clone(),
            failure,
        }
    }
}

pub(super) enum Log {
    Folder {
        run: PathBuf,
        file: File,
    },
    /// A run without a folder keeps only its failures.
    Memory(Vec<Record>),
}

impl Log {
    pub(super) fn open(run: &Path, rank: usize, command: &Command) -> Result<Self> {
        let folder = run.join("calls");
        let open = || -> Result<File> {
            fs::create_dir_all(&folder)?;
            write_atomically(&folder.join("program.json"), |file| {
                Ok(serde_json::to_writer_pretty(file, command)?)
            })?;
            let path = folder.join(format!("{rank}.jsonl"));
            let mut file = File::options().create(true).append(true).open(path)?;
            if file.metadata()?.len() > 0 {
                // An earlier process may have been killed in the middle of a line.
                file.write_all(b"\n")?;
            }
            Ok(file)
        };
        Ok(Self::Folder {
            file: open().with_context(|| format!("cannot write to {}", folder.display()))?,
            run: run.to_owned(),
        })
    }

    pub(super) fn append(&mut self, records: Vec<Record>) -> Result<()> {
        match self {
            Self::Memory(kept) => kept.extend(records.into_iter().filter(|r| r.failure.is_some())),
            Self::Folder { run, file } => {
                let mut lines = Vec::new();
                for record in &records {
                    serde_json::to_writer(&mut lines, record)?;
                    lines.push(b'\n');
                }
                file.write_all(&lines)
                    .with_context(|| format!("cannot write to {}/calls", run.display()))?;
            }
        }
        Ok(())
    }

    /// The failed calls of all processes in order, each once even if a resumed run repeated it.
    pub(super) fn failures(&self) -> Result<Vec<Record>> {
        let mut failures = BTreeMap::new();
        let mut note = |record: Record| match record.failure {
            Some(_) => drop(failures.insert(record.number, record)),
            None => drop(failures.remove(&record.number)),
        };
        match self {
            Self::Memory(kept) => kept.iter().cloned().for_each(note),
            Self::Folder { run, .. } => read_records(run, &mut note)?,
        }
        Ok(failures.into_values().collect())
    }
}

pub(super) fn read_command(run: &Path) -> Result<Command> {
    let path = run.join("calls/program.json");
    let text = fs::read_to_string(&path).with_context(|| {
        format!(
            "{} is not the folder of a run of a model file: cannot read {}",
            run.display(),
            path.display()
        )
    })?;
    serde_json::from_str(&text).with_context(|| format!("{} is damaged", path.display()))
}

/// Visits every whole record. A line that a kill or a full disk cut short is passed over: its call
/// was never reported to the sampler, so the resumed run makes it again.
pub(super) fn read_records(run: &Path, mut visit: impl FnMut(Record)) -> Result<()> {
    let folder = run.join("calls");
    let mut read = || -> Result<()> {
        for entry in fs::read_dir(&folder)? {
            let path = entry?.path();
            if path.extension().is_some_and(|end| end == "jsonl") {
                for line in BufReader::new(File::open(path)?).split(b'\n') {
                    serde_json::from_slice(&line?)
                        .into_iter()
                        .for_each(&mut visit);
                }
            }
        }
        Ok(())
    };
    read().with_context(|| format!("cannot read {}", folder.display()))
}
