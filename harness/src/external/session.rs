//! One worker's conversation with a program, in either protocol.

use std::{
    io::Write,
    process::{ExitStatus, Stdio},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, anyhow, ensure};

use super::{
    Request,
    process::{Group, Process},
};
use crate::{
    driver::interrupt,
    input::{Command, excerpt},
};

const MAX_LINE_BYTES: usize = 1 << 20;
/// The longest wait between two looks at the clock and for Ctrl-C.
const TICK: Duration = Duration::from_millis(50);
/// How long a program has to exit after the end of its input.
const GRACE: Duration = Duration::from_secs(1);
/// With this many requests queued we let replies gather for a moment. If we waited on the pipe, a
/// fast program would spend more on waking us after each reply than on computing it.
const LONG_QUEUE: usize = 32;
const NAP: Duration = Duration::from_micros(20);

/// How a call ended.
pub(super) enum Answer {
    Line(String),
    Exited(ExitStatus),
    TimedOut,
}

/// A started program. After any answer but a line it is of no more use; dropping it ends it.
pub(super) struct Session<'a> {
    command: &'a Command,
    one_shot: bool,
    process: Process,
    /// Requests that were sent and not yet answered.
    unanswered: usize,
    has_replied: bool,
    group: Group,
}

impl<'a> Session<'a> {
    pub(super) fn start(command: &'a Command, first: &Request, stderr: Stdio) -> Result<Self> {
        let group = Group::new().context("cannot start /bin/sh to watch over the program")?;
        Ok(Self {
            command,
            one_shot: command.is_one_shot(),
            process: spawn(&group, command, first, stderr)?,
            unanswered: 0,
            has_replied: false,
            group,
        })
    }

    /// Waits for the answer to the first of `pending`, and sends the others ahead if it can.
    ///
    /// The next call must pass the same requests without the first. `waiting` is told the time
    /// spent so far. The clock starts only now, so a request is never charged for
    /// those before it in the queue.
    pub(super) fn answer(
        &mut self,
        pending: &[Request],
        waiting: impl Fn(Duration),
    ) -> Result<Answer> {
        let answer = if self.one_shot {
            self.run_once(&pending[0], waiting)?
        } else {
            self.converse(pending, waiting)?
        };
        self.has_replied |= matches!(answer, Answer::Line(_));
        Ok(answer)
    }

    /// Makes one call and copies all of its output to `out`. `None` is a timeout.
    pub(super) fn show(
        mut self,
        request: &Request,
        out: &mut impl Write,
    ) -> Result<Option<ExitStatus>> {
        if !self.one_shot {
            self.send(request);
        }
        let started = Instant::now();
        while started.elapsed() < self.command.timeout {
            interrupt::check()?;
            if self.process.input.is_empty() {
                self.process.close_input();
            }
            let status = self.process.exchange(TICK)?;
            out.write_all(&std::mem::take(&mut self.process.output))?;
            if status.is_some() {
                return Ok(status);
            }
        }
        Ok(None)
    }

    /// After a timeout, whether closing the input brings the reply out: the sign of a program that
    /// does not flush.
    pub(super) fn was_holding_back(&mut self) -> bool {
        self.process.close_input();
        let grace = GRACE.min(self.command.timeout);
        !self.one_shot && matches!(self.wait(grace, |_| (), take_line), Ok(Answer::Line(_)))
    }

    /// Takes the end of what the program has written to standard error.
    pub(super) fn take_messages(&mut self) -> String {
        self.process.take_messages()
    }

    fn converse(&mut self, pending: &[Request], waiting: impl Fn(Duration)) -> Result<Answer> {
        // The first request goes alone. Sent many, a program that never flushes would fill its
        // buffer, and seem to work until it hung.
        let window = if self.has_replied { pending.len() } else { 1 };
        for request in &pending[self.unanswered..window] {
            self.send(request);
        }
        if self.unanswered >= LONG_QUEUE && self.process.output.is_empty() {
            self.process.send()?;
            thread::sleep(NAP);
        }
        let end = self.wait(self.command.timeout, waiting, take_line)?;
        if let Answer::Line(line) = &end {
            self.unanswered -= 1;
            let surplus = self.process.output.trim_ascii();
            ensure!(
                self.unanswered > 0 || surplus.is_empty(),
                "the program printed more than one line for a request: {} and then {}. Send \
                 banners and messages to standard error",
                excerpt(line),
                excerpt(&String::from_utf8_lossy(surplus))
            );
        }
        Ok(end)
    }

    fn run_once(&mut self, request: &Request, waiting: impl Fn(Duration)) -> Result<Answer> {
        if self.has_replied {
            self.process = spawn(&self.group, self.command, request, Stdio::piped())?;
        }
        self.process.close_input();
        let end = self.wait(self.command.timeout, waiting, |output| {
            keep_last_line(output);
            None
        })?;
        let line = String::from_utf8_lossy(self.process.output.trim_ascii());
        Ok(match end {
            Answer::Exited(status) if status.success() && !line.is_empty() => {
                Answer::Line(line.into_owned())
            }
            end => end,
        })
    }

    /// Serves the pipes until `take` finds a line in the output, or the program or the time ends.
    fn wait(
        &mut self,
        limit: Duration,
        waiting: impl Fn(Duration),
        take: impl Fn(&mut Vec<u8>) -> Option<String>,
    ) -> Result<Answer> {
        if let Some(line) = take(&mut self.process.output) {
            return Ok(Answer::Line(line));
        }
        let started = Instant::now();
        loop {
            let spent = started.elapsed();
            interrupt::check()?;
            waiting(spent);
            // The last look comes after the deadline, in case it was we who were kept waiting.
            let patience = limit.saturating_sub(spent).min(TICK);
            let status = self.process.exchange(patience)?;
            if let Some(line) = take(&mut self.process.output) {
                return Ok(Answer::Line(line));
            }
            ensure!(
                self.process.output.len() <= MAX_LINE_BYTES,
                "the program printed a line longer than the limit of 1 MiB, starting {}. Each \
                 reply must end with a newline",
                excerpt(&String::from_utf8_lossy(&self.process.output))
            );
            match status {
                Some(status) => return Ok(Answer::Exited(status)),
                None if spent >= limit => return Ok(Answer::TimedOut),
                None => {}
            }
        }
    }

    fn send(&mut self, request: &Request) {
        self.process.input.extend(request.line.as_bytes());
        self.process.input.push(b'\n');
        self.unanswered += 1;
    }
}

impl Drop for Session<'_> {
    /// Lets an idle program tidy up before its group is killed.
    fn drop(&mut self) {
        if !self.one_shot && self.unanswered == 0 {
            self.process.close_input();
            let _ = self.wait(GRACE, |_| (), |_| None);
        }
    }
}

fn spawn(group: &Group, command: &Command, request: &Request, stderr: Stdio) -> Result<Process> {
    let process = group.spawn(command.process(&request.line).stderr(stderr));
    process.map_err(|error| {
        let program = excerpt(command.words.first().map_or("", String::as_str));
        let advice = command
            .advice(error.kind())
            .map(|advice| format!("; {advice}"));
        anyhow!(
            "cannot start {program} in {}: {error}{}",
            command.folder.display(),
            advice.unwrap_or_default()
        )
    })
}

/// Removes the first complete line that is not blank.
fn take_line(output: &mut Vec<u8>) -> Option<String> {
    output.drain(..output.len() - output.trim_ascii_start().len());
    let end = output.iter().position(|&byte| byte == b'\n')?;
    let line = String::from_utf8_lossy(output[..end].trim_ascii()).into_owned();
    output.drain(..=end);
    Some(line)
}

/// Discards all before the last line that is not blank.
fn keep_last_line(output: &mut Vec<u8>) {
    let filled = output.trim_ascii_end();
    let start = filled.iter().rposition(|byte| b"\n\r".contains(byte));
    output.drain(..start.map_or(0, |start| start + 1));
}
