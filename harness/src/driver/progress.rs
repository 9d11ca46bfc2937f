//! Progress on standard error: a bar with the time left on a terminal, and sparse lines otherwise.

use std::fmt;
use std::io::{IsTerminal, Write, stderr};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::output::text::count;

/// Replicates run side by side, each with a bar.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

const BAR_INTERVAL: Duration = Duration::from_millis(100);
const FIRST_LINE_AFTER: Duration = Duration::from_secs(2);
const LONGEST_SILENCE: Duration = Duration::from_secs(300);

/// How far a run is through its simulations or draws.
pub(crate) struct Progress {
    display: Display,
    prefix: String,
    unit: &'static str,
    total: u64,
    started: Instant,
    /// What an earlier process had done, which says nothing about the rate.
    inherited: u64,
    next_update: Duration,
}

enum Display {
    Nothing,
    Bar(ProgressBar),
    Lines,
}

impl Progress {
    pub fn new(quiet: bool, prefix: String, unit: &'static str, done: u64, total: u64) -> Self {
        let (display, next_update) = if quiet {
            (Display::Nothing, Duration::MAX)
        } else if stderr().is_terminal() {
            (Display::Bar(bar(&prefix, done, total)), Duration::ZERO)
        } else {
            (Display::Lines, FIRST_LINE_AFTER)
        };
        let started = Instant::now();
        let progress = Self {
            display,
            prefix,
            unit,
            total,
            started,
            inherited: done,
            next_update,
        };
        if done > 0 {
            progress.say(&format!(
                "going on from the checkpoint, at {} {unit}",
                count(done)
            ));
        }
        progress
    }

    /// Cheap enough to call for every job: `detail` runs only when something is shown.
    pub fn update(&mut self, done: u64, detail: impl FnOnce() -> String) {
        let elapsed = self.started.elapsed();
        if elapsed < self.next_update {
            return;
        }
        let mut status = format!("{} of {} {}", count(done), count(self.total), self.unit);
        if let Some(left) = self
            .time_left(done, elapsed)
            .filter(|left| left.as_secs() > 0)
        {
            status += &format!(", {} left", HumanDuration(left));
        }
        status += &detail();
        if let Display::Bar(bar) = &self.display {
            bar.set_position(done);
            bar.set_message(status);
            self.next_update = elapsed + BAR_INTERVAL;
        } else {
            self.say(&status);
            self.next_update = elapsed + elapsed.min(LONGEST_SILENCE);
        }
    }

    fn time_left(&self, done: u64, elapsed: Duration) -> Option<Duration> {
        let rate = done.saturating_sub(self.inherited) as f64 / elapsed.as_secs_f64();
        Duration::try_from_secs_f64(self.total.saturating_sub(done) as f64 / rate).ok()
    }

    fn say(&self, message: &str) {
        if !matches!(self.display, Display::Nothing) {
            remark(format_args!("{}: {message}", self.prefix));
        }
    }
}

/// Prints a line to standard error, above any bars. A closed log must not cost the run.
pub fn remark(text: impl fmt::Display) {
    BARS.suspend(|| writeln!(stderr(), "{text}").ok());
}

fn bar(prefix: &str, done: u64, total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {prefix} {bar:16} {wide_msg}");
    let bar = ProgressBar::new(total)
        .with_style(style.expect("the template is valid"))
        .with_prefix(prefix.to_owned())
        .with_finish(ProgressFinish::AndClear);
    let bar = BARS.add(bar);
    bar.set_position(done);
    bar.enable_steady_tick(BAR_INTERVAL);
    bar
}
