//! A running program: its pipes, read without blocking, and the certainty that it ends.

use std::{
    io::{self, ErrorKind, Read, Write},
    os::{
        fd::{AsFd, BorrowedFd},
        unix::process::CommandExt,
    },
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio},
    time::Duration,
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    io::{Errno, ioctl_fionbio},
    process::{Pid, Resource, Signal, getrlimit, kill_process_group, setrlimit},
};

/// How much of the end of a program's standard error is kept.
const STDERR_BYTES: usize = 4096;
/// The usual capacity of a pipe, so that one read empties it.
const READ_BYTES: usize = 1 << 16;
/// Enough for four pipes to each of 4,096 workers. Programs inherit it, and some are slow to start
/// under a limit in the millions.
const OPEN_FILES: u64 = 20_000;

/// Raises the soft limit on open files, whose usual 1,024 is too few for a worker on each core of
/// a large machine.
pub(super) fn allow_many_pipes() {
    let mut limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(OPEN_FILES);
    limit.current = limit.current.map(|current| current.max(wanted));
    // The old limit may well do. If not, the worker that runs out says so.
    let _ = setrlimit(Resource::Nofile, limit);
}

/// A process group that cannot outlive us.
///
/// Its leader is a shell that waits on a pipe from us and then kills the group. The kernel closes
/// that pipe however we end, so this holds after SIGKILL too, and it reaches the program's own
/// children. The group is also out of reach of the terminal's Ctrl-C, which would look like a crash.
pub(super) struct Group {
    guardian: Child,
}

impl Group {
    pub(super) fn new() -> io::Result<Self> {
        let guardian = Command::new("/bin/sh")
            .args(["-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { guardian })
    }

    /// Starts a program in the group. The caller says where its standard error goes.
    pub(super) fn spawn(&self, command: &mut Command) -> io::Result<Process> {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .process_group(Pid::from_child(&self.guardian).as_raw_pid())
            .spawn()?;
        let process = Process {
            stdin: child.stdin.take(),
            stdout: child.stdout.take(),
            stderr: child.stderr.take(),
            child,
            input: Vec::new(),
            output: Vec::new(),
            messages: Vec::new(),
            buffer: vec![0; READ_BYTES],
        };
        for (pipe, _) in process.pipes(true) {
            ioctl_fionbio(pipe, true)?;
        }
        Ok(process)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Either call fails only if there is nothing left to end.
        let _ = kill_process_group(Pid::from_child(&self.guardian), Signal::KILL);
        let _ = self.guardian.wait();
    }
}

/// A program with its three pipes. Each is `None` once it is closed.
pub(super) struct Process {
    child: Child,
    stdin: Option<ChildStdin>,
    stdout: Option<ChildStdout>,
    stderr: Option<ChildStderr>,
    /// Bytes that wait to go to its standard input.
    pub(super) input: Vec<u8>,
    /// Bytes from its standard output that the caller has not yet taken.
    pub(super) output: Vec<u8>,
    messages: Vec<u8>,
    buffer: Vec<u8>,
}

impl Process {
    /// Sends what the program will take, then waits at most `patience` for it to write or exit.
    ///
    /// All three pipes are served together, so that a full one never stalls the others. Returns
    /// the exit status once the program has ended and all of its output is in.
    pub(super) fn exchange(&mut self, patience: Duration) -> io::Result<Option<ExitStatus>> {
        self.send()?;
        // No pipe will announce the exit of a program that has closed its output.
        let patience = match self.stdout {
            Some(_) => patience,
            None => patience.min(Duration::from_micros(200)),
        };
        self.wait(patience)?;
        if self.receive()? {
            return Ok(None);
        }
        let Some(status) = self.child.try_wait()? else {
            return Ok(None);
        };
        Ok((!self.receive()?).then_some(status))
    }

    pub(super) fn close_input(&mut self) {
        self.stdin = None;
    }

    /// Takes the end of what the program has written to standard error.
    pub(super) fn take_messages(&mut self) -> String {
        let text = String::from_utf8_lossy(&self.messages).trim().to_owned();
        self.messages.clear();
        text
    }

    fn pipes(&self, with_input: bool) -> impl Iterator<Item = (BorrowedFd<'_>, PollFlags)> {
        let stdin = self.stdin.as_ref().filter(|_| with_input);
        [
            stdin.map(|pipe| (pipe.as_fd(), PollFlags::OUT)),
            self.stdout.as_ref().map(|p| (p.as_fd(), PollFlags::IN)),
            self.stderr.as_ref().map(|p| (p.as_fd(), PollFlags::IN)),
        ]
        .into_iter()
        .flatten()
    }

    /// Writes as much of the input as the pipe takes.
    pub(super) fn send(&mut self) -> io::Result<()> {
        let Some(stdin) = self.stdin.as_mut().filter(|_| !self.input.is_empty()) else {
            return Ok(());
        };
        match stdin.write(&self.input) {
            Ok(sent) => drop(self.input.drain(..sent)),
            // The exit status that follows says why it stopped reading.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => self.close_input(),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn wait(&self, patience: Duration) -> io::Result<()> {
        let pipes = self.pipes(!self.input.is_empty());
        let mut pipes: Vec<_> = pipes
            .map(|(pipe, flags)| PollFd::from_borrowed_fd(pipe, flags))
            .collect();
        let patience = Timespec::try_from(patience).map_err(io::Error::other)?;
        match poll(&mut pipes, Some(&patience)) {
            Ok(_) | Err(Errno::INTR) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// Returns whether there was new output.
    fn receive(&mut self) -> io::Result<bool> {
        self.messages
            .extend_from_slice(read(&mut self.stderr, &mut self.buffer)?);
        let excess = self.messages.len().saturating_sub(STDERR_BYTES);
        self.messages.drain(..excess);
        let output = read(&mut self.stdout, &mut self.buffer)?;
        self.output.extend_from_slice(output);
        Ok(!output.is_empty())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Either call fails only if there is nothing left to end.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Reads what a pipe holds now, and closes it at its end.
fn read<'a>(pipe: &mut Option<impl Read>, buffer: &'a mut [u8]) -> io::Result<&'a [u8]> {
    match pipe.as_mut().map(|pipe| pipe.read(buffer)) {
        None | Some(Ok(0)) => *pipe = None,
        Some(Ok(length)) => return Ok(&buffer[..length]),
        Some(Err(error)) if error.kind() == ErrorKind::WouldBlock => {}
        Some(Err(error)) => return Err(error),
    }
    Ok(&[])
}
