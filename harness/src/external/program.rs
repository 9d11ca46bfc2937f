//! What the workers of a run share about its program, and the report on its failures.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::{
        Mutex, MutexGuard, Once, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use anyhow::Result;

use super::{
    Caller,
    log::{Cause, Failure, Log, Record},
    process::allow_many_pipes,
};
use crate::{driver::remark, input::Command};

/// Failures past this many are recorded without their standard error, to bound the log.
const DETAILED_FAILURES: u64 = 100;
/// The failures of each kind whose parameters a warning lists.
const EXAMPLES: usize = 3;
const SILENCE: Duration = Duration::from_secs(10);

pub(super) const FLUSH_HINT: &str = "Check that it answers each request before it reads the next, \
    and flushes its output: `print(..., flush=True)` in Python, `flush(stdout())` in R, \
    `fflush(stdout)` in C.";

/// A user's program, for the length of one run.
pub struct Program {
    pub(super) command: Command,
    run: Option<PathBuf>,
    log: Mutex<Log>,
    pub(super) has_replied: AtomicBool,
    failures: AtomicU64,
    silence: Once,
}

impl Program {
    /// Prepares to call `command`, and to record the calls in the run's folder, if it has one.
    ///
    /// `rank` tells apart the processes that share that folder.
    pub fn new(command: &Command, run: Option<&Path>, rank: usize) -> Result<Self> {
        allow_many_pipes();
        let log = match run {
            Some(run) => Log::open(run, rank, command)?,
            None => Log::Memory(Vec::new()),
        };
        Ok(Self {
            command: command.clone(),
            run: run.map(Path::to_owned),
            log: Mutex::new(log),
            has_replied: AtomicBool::new(false),
            failures: AtomicU64::new(0),
            silence: Once::new(),
        })
    }

    /// A line to the program for one worker. The program starts with the first call.
    pub fn caller(&self) -> Caller<'_> {
        Caller::new(self)
    }

    /// A warning for each kind of failure that the run has had, such as crashes or timeouts.
    ///
    /// They cover every process and every sitting that has used the run's folder.
    pub fn warnings(&self) -> Result<Vec<String>> {
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for record in self.log().failures()? {
            if let Some(failure) = &record.failure {
                kinds.entry(failure.cause.verb()).or_default().push(record);
            }
        }
        let warnings = kinds.iter().filter_map(|(verb, records)| {
            let (first, others) = records.split_first()?;
            let mut warning = format!(
                "{} call(s) of the program {verb}. Each counted as a rejection, so the posterior \
                 leaves out the parameters where this happens. {}",
                records.len(),
                self.account(first)
            );
            for other in others.iter().take(EXAMPLES - 1) {
                let request = self.command.describe(&other.request);
                warning += &format!("\nIt also {verb} on call {} ({request}).", other.number);
            }
            Some(warning)
        });
        Ok(warnings.collect())
    }

    /// What went wrong with a call, and how to see it again.
    pub(super) fn account(&self, record: &Record) -> String {
        let call = self.name(record);
        let Some(Failure { cause, stderr }) = &record.failure else {
            return call;
        };
        let what = match cause {
            Cause::Crash(exit) => format!("On {call} it ended with {exit}."),
            Cause::Timeout if self.command.is_one_shot() => format!("On {call} {}", self.overdue()),
            Cause::Timeout => format!("On {call} {} {FLUSH_HINT}", self.overdue()),
            Cause::Nan => format!("One was {call}."),
        };
        what + &self.evidence(record.number, stderr)
    }

    pub(super) fn name(&self, record: &Record) -> String {
        let request = self.command.describe(&record.request);
        format!("call {} ({request})", record.number)
    }

    /// The lines that follow any complaint about a call.
    pub(super) fn evidence(&self, number: u64, stderr: &str) -> String {
        let mut text = String::new();
        if !stderr.is_empty() {
            text += "\nIts standard error ended with:";
            for line in stderr.lines() {
                let printable = line.replace(|c: char| c.is_control() && c != '\t', "?");
                text += &format!("\n    {printable}");
            }
        }
        text + &match &self.run {
            Some(run) => format!(
                "\nTo repeat the call: agnesi replay {} {number}",
                shell_quote(run)
            ),
            None => "\nRun with --out to be able to repeat calls with `agnesi replay`.".to_owned(),
        }
    }

    pub(super) fn record(&self, records: Vec<Record>) -> Result<()> {
        self.log().append(records)
    }

    /// Records a crash or a timeout. The first is announced at once, since the run may be long.
    pub(super) fn record_failure(&self, mut record: Record) -> Result<()> {
        let earlier = self.failures.fetch_add(1, Relaxed);
        if earlier == 0 {
            remark(format_args!(
                "warning: the program failed. {}",
                self.account(&record)
            ));
        }
        if let Some(failure) = record
            .failure
            .as_mut()
            .filter(|_| earlier >= DETAILED_FAILURES)
        {
            failure.stderr.clear();
        }
        self.record(vec![record])
    }

    /// Runs now and then while a worker waits for a reply.
    pub(super) fn waiting(&self, spent: Duration) {
        if spent > SILENCE && !self.has_replied.load(Relaxed) && !self.command.is_one_shot() {
            self.silence.call_once(|| {
                remark(format_args!(
                    "note: the program has not replied yet. It may be slow. {FLUSH_HINT}"
                ));
            });
        }
    }

    fn overdue(&self) -> String {
        let seconds = self.command.timeout.as_secs_f64();
        format!("it gave no reply within the timeout of {seconds} s.")
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A path as a shell would need it typed.
pub(crate) fn shell_quote(path: &Path) -> String {
    let path = path.to_string_lossy();
    // A leading dash would be taken for an option.
    let prefix = if path.starts_with('-') { "./" } else { "" };
    format!("{prefix}{}", shell_words::quote(&path))
}
