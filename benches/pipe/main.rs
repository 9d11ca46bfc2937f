//! What the pipe costs: whole runs of `agnesi abc` with one worker and a trivial C simulator,
//! against that simulator answering a file of requests by itself.
//!
//! Run with `cargo bench --bench pipe`. It needs `cc`.

use std::{
    fs::{self, File},
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

use agnesi::Stream;
use anyhow::{Context, Result, ensure};

const CALLS: usize = 500_000;
const REPEATS: usize = 5;

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    fs::write(folder.join("echo.c"), include_str!("echo.c"))?;
    fs::write(folder.join("model.toml"), include_str!("model.toml"))?;
    seconds(
        Command::new("cc")
            .args(["-O2", "-o", "echo", "echo.c"])
            .current_dir(folder),
    )?;

    let mut rng = Stream::new(1);
    let request = |_| {
        let [x, y] = [(); 2].map(|()| rng.uniform(-10.0, 10.0));
        format!("{} {x} {y}\n", rng.word() >> 33)
    };
    fs::write(
        folder.join("requests"),
        (0..CALLS).map(request).collect::<String>(),
    )?;

    let alone = median(|_| rate_alone(folder))?;
    println!("the program alone: {alone:.0} calls a second");
    for method in ["classic", "auto"] {
        let piped = median(|repeat| rate_through_agnesi(folder, method, repeat))?;
        let share = 100.0 * piped / alone;
        println!("agnesi abc --method {method}: {piped:.0} calls a second, {share:.0}% of that");
    }
    Ok(())
}

/// The replies are discarded, which is the fastest that the program can go.
fn rate_alone(folder: &Path) -> Result<f64> {
    let requests = File::open(folder.join("requests"))?;
    Ok(CALLS as f64 / seconds(Command::new(folder.join("echo")).stdin(requests))?)
}

fn rate_through_agnesi(folder: &Path, method: &str, repeat: usize) -> Result<f64> {
    let out = folder.join(format!("{method}-{repeat}"));
    let mut agnesi = Command::new(env!("CARGO_BIN_EXE_agnesi"));
    agnesi.args([
        "abc",
        "model.toml",
        "--threads",
        "1",
        "--quiet",
        "--method",
        method,
    ]);
    agnesi
        .args(["--budget", &CALLS.to_string(), "--out"])
        .arg(&out);
    let seconds = seconds(agnesi.current_dir(folder))?;
    let summary: serde_json::Value = serde_json::from_slice(&fs::read(out.join("summary.json"))?)?;
    Ok(summary["simulations"]
        .as_f64()
        .context("no count of simulations")?
        / seconds)
}

fn seconds(command: &mut Command) -> Result<f64> {
    let started = Instant::now();
    let status = command.stdout(Stdio::null()).status()?;
    // Status 3 is a finished run with a doubtful verdict.
    ensure!(
        matches!(status.code(), Some(0 | 3)),
        "{command:?} ended with {status}"
    );
    Ok(started.elapsed().as_secs_f64())
}

fn median(measure: impl FnMut(usize) -> Result<f64>) -> Result<f64> {
    let mut values: Vec<_> = (0..REPEATS).map(measure).collect::<Result<_>>()?;
    values.sort_by(f64::total_cmp);
    Ok(values[REPEATS / 2])
}
