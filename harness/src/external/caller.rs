//! One worker's calls to a program, and what each kind of failure leads to.
//!
//! A crash or a timeout belongs to its parameters: it is counted, and the run goes on with a new
//! process. A reply that breaks the protocol casts doubt on every other, and ends the run.

use std::{
    fmt::Write,
    os::unix::process::ExitStatusExt,
    process::{ExitStatus, Stdio},
    sync::atomic::Ordering::Relaxed,
};

use anyhow::{Result, bail, ensure};
use rustix::process::Signal;

use super::{
    Program,
    log::{Cause, Failure, Record},
    parse_reply,
    program::FLUSH_HINT,
    session::{Answer, Session},
};
use crate::driver::{Interrupted, OrRefuse};

/// Calls numbered below this are all recorded for replay; later ones only if they fail.
const RECORDED_CALLS: u64 = 100_000;
/// A worker gives up after this many failures in a row if the program has never replied...
const FAILURES_BEFORE_A_REPLY: u32 = 20;
/// ...and after this many if it has, since something has then broken in the meantime.
const FAILURES_IN_A_ROW: u32 = 200;
/// Replies that must come only at the end of input to rule out a program that is merely slow.
const HELD_BACK_IN_A_ROW: u32 = 3;

/// One call to make.
#[derive(Clone, Debug)]
pub struct Request {
    pub(super) number: u64,
    pub(super) line: String,
}

impl Request {
    /// A call that messages and `agnesi replay` know by `number`. The seed is cut to 31 bits.
    pub fn new(number: u64, seed: u64, parameters: &[f64]) -> Self {
        let mut line = String::with_capacity(12 + 24 * parameters.len());
        // Writing to a string cannot fail.
        let _ = write!(line, "{}", seed & 0x7fff_ffff);
        for value in parameters {
            // Both forms read back exactly. The first gives integers no decimal point, and the
            // second keeps extreme values short.
            let _ = match value.abs() {
                0.0 | 1e-5..1e16 => write!(line, " {}", value + 0.0),
                _ => write!(line, " {value:e}"),
            };
        }
        Self { number, line }
    }
}

/// One worker's line to a [`Program`]. Dropping it ends the program and all of its children.
pub struct Caller<'a> {
    program: &'a Program,
    session: Option<Session<'a>>,
    records_nan: bool,
    failures_in_a_row: u32,
    held_back_in_a_row: u32,
}

impl<'a> Caller<'a> {
    pub(super) fn new(program: &'a Program) -> Self {
        Self {
            program,
            session: None,
            records_nan: false,
            failures_in_a_row: 0,
            held_back_in_a_row: 0,
        }
    }

    /// Also records replies of NaN or infinity as failures, for a sampler that does not count them.
    pub(super) fn recording_nan(self) -> Self {
        Self {
            records_nan: true,
            ..self
        }
    }

    /// Makes the calls in order, sending them ahead, and gives each an equal part of `replies`.
    ///
    /// The reply to a call that crashed or timed out is all NaN.
    pub fn call(&mut self, requests: &[Request], replies: &mut [f64]) -> Result<()> {
        let Some(width) = replies.len().checked_div(requests.len()) else {
            return Ok(());
        };
        let mut records = Vec::new();
        let result = requests.iter().enumerate().try_for_each(|(i, request)| {
            let reply = &mut replies[i * width..][..width];
            if self.call_first(&requests[i..], reply)? {
                let is_nan = self.records_nan && !reply.iter().all(|&x| x < f64::INFINITY);
                let failure = is_nan.then(|| Failure {
                    cause: Cause::Nan,
                    stderr: String::new(),
                });
                if is_nan || request.number < RECORDED_CALLS {
                    records.push(Record::new(request, failure));
                }
            }
            Ok(())
        });
        result.and(self.program.record(records))
    }

    /// Returns whether the program replied. Unless it did, it is dropped, and so killed.
    fn call_first(&mut self, pending: &[Request], reply: &mut [f64]) -> Result<bool> {
        let (program, request) = (self.program, &pending[0]);
        let mut session = match self.session.take() {
            Some(session) => session,
            None => self.start(request)?,
        };
        let answer = session.answer(pending, |spent| program.waiting(spent));
        let checked = answer.and_then(|answer| {
            match &answer {
                Answer::Line(line) => parse_reply(line, reply)?,
                Answer::Exited(status) => check_is_crash(*status)?,
                Answer::TimedOut => {}
            }
            Ok(answer)
        });
        let cause = match checked {
            Ok(Answer::Line(_)) => {
                program.has_replied.store(true, Relaxed);
                self.failures_in_a_row = 0;
                self.session = Some(session);
                return Ok(true);
            }
            Ok(Answer::Exited(status)) => Cause::Crash(status.to_string()),
            Ok(Answer::TimedOut) => Cause::Timeout,
            Err(error) if error.is::<Interrupted>() => return Err(error),
            Err(error) => {
                let record = Record::new(request, None);
                let call = program.name(&record);
                let evidence = program.evidence(request.number, &session.take_messages());
                program.record(vec![record])?;
                bail!("on {call}, {error:#}.{evidence}");
            }
        };
        reply.fill(f64::NAN);
        self.count_failure(request, cause, session)?;
        Ok(false)
    }

    /// A program that has never run is a fault of the model file, like any other bad input.
    fn start(&self, first: &Request) -> Result<Session<'a>> {
        let session = Session::start(&self.program.command, first, Stdio::piped());
        match self.program.has_replied.load(Relaxed) {
            true => session,
            false => session.or_refuse(),
        }
    }

    fn count_failure(
        &mut self,
        request: &Request,
        cause: Cause,
        mut session: Session,
    ) -> Result<()> {
        let program = self.program;
        let timed_out = cause == Cause::Timeout;
        let failure = Failure {
            cause,
            stderr: session.take_messages(),
        };
        let record = Record::new(request, Some(failure));
        program.record_failure(record.clone())?;

        let has_replied = program.has_replied.load(Relaxed);
        let held_back = timed_out && !has_replied && session.was_holding_back();
        self.held_back_in_a_row = if held_back {
            self.held_back_in_a_row + 1
        } else {
            0
        };
        ensure!(
            self.held_back_in_a_row < HELD_BACK_IN_A_ROW,
            "the program timed out, and replied only when its input was closed. {FLUSH_HINT} If \
             it does, raise `timeout`, which includes the time it takes to start."
        );
        self.failures_in_a_row += 1;
        let limit = if has_replied {
            FAILURES_IN_A_ROW
        } else {
            FAILURES_BEFORE_A_REPLY
        };
        ensure!(
            self.failures_in_a_row < limit,
            "the program failed {limit} times in a row. {}",
            program.account(&record)
        );
        Ok(())
    }
}

/// Refuses the exits that say nothing about the parameters, and so must not count against them.
fn check_is_crash(status: ExitStatus) -> Result<()> {
    let stops = [Signal::TERM, Signal::INT, Signal::HUP].map(|signal| Some(signal.as_raw()));
    if stops.contains(&status.signal()) {
        bail!("the program was stopped from outside, by {status}");
    }
    ensure!(
        !status.success(),
        "the program exited without a reply. It must answer every request with one line, `nan` \
         if the simulation failed, and unless the command has placeholders it must keep reading \
         requests until its input ends"
    );
    Ok(())
}
