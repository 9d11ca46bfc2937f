//! One timed run of each sampler, from starts that are uniform between -2 and 2.

use std::io::Write;
use std::process::{Command, Stdio};

use agnesi::Key;
use agnesi::mcmc::{self, Target};
use agnesi_harness::Heap;
use agnesi_harness::targets::{Builtin, Regression};
use anyhow::{Context, Result, ensure};
use cpu_time::ThreadTime;
use nuts_rs::{Chain, CpuMath};

use crate::gradient::{Differentiable, columns, square};

const CHAINS: u32 = 4;

pub struct Sampled {
    pub chains: usize,
    /// Row by row, one chain after another.
    pub draws: Vec<f64>,
    /// Of one chain.
    pub warm_up_seconds: f64,
    /// Of all chains, after warm-up.
    pub seconds: f64,
}

impl Sampled {
    fn new() -> Self {
        Self {
            chains: CHAINS as usize,
            draws: Vec::new(),
            warm_up_seconds: 0.0,
            seconds: 0.0,
        }
    }

    /// Adds a chain whose warm-up `began` then and has just ended.
    fn add(
        &mut self,
        began: ThreadTime,
        dim: usize,
        count: usize,
        draw: impl FnMut(&mut [f64]) -> Result<()>,
    ) -> Result<()> {
        self.warm_up_seconds += began.elapsed().as_secs_f64() / f64::from(CHAINS);
        let mut rows = vec![f64::NAN; count * dim];
        let warm = ThreadTime::now();
        rows.chunks_exact_mut(dim).try_for_each(draw)?;
        self.seconds += warm.elapsed().as_secs_f64();
        self.draws.extend(rows);
        Ok(())
    }
}

fn start(dim: usize, seed: u64, chain: u32) -> Vec<f64> {
    let mut stream = Key::new(seed).stream(chain.into());
    (0..dim).map(|_| stream.uniform(-2.0, 2.0)).collect()
}

pub fn agnesi(dim: usize, mut target: impl Target<Heap>, seed: u64) -> Result<Sampled> {
    let mut sampled = Sampled::new();
    for number in 0..CHAINS {
        let began = ThreadTime::now();
        let mut memory = vec![0.0; mcmc::memory_len(dim, 1)];
        let settings = mcmc::Settings::new().seed(seed).chain(number);
        let mut chain = mcmc::Chain::new(Heap(start(dim, seed, number)), settings, &mut memory)?;
        chain.draw(&mut target)?;
        sampled.add(began, dim, 25_000, |row| {
            row.copy_from_slice(chain.draw(&mut target)?.point);
            Ok(())
        })?;
    }
    Ok(sampled)
}

pub fn nuts(
    density: &Differentiable,
    settings: impl nuts_rs::Settings,
    seed: u64,
) -> Result<Sampled> {
    let mut sampled = Sampled::new();
    for number in 0..CHAINS {
        let began = ThreadTime::now();
        let mut stream = Key::new(seed).child(1).stream(number.into());
        let mut chain =
            settings.new_chain(number.into(), CpuMath::new(density.clone()), &mut stream)?;
        chain.set_position(&start(density.dim, seed, number))?;
        for _ in 0..settings.hint_num_tune() {
            chain.draw()?;
        }
        sampled.add(began, density.dim, 5000, |row| {
            row.copy_from_slice(&chain.draw()?.0);
            Ok(())
        })?;
    }
    Ok(sampled)
}

pub fn emcee(target: &Builtin, seed: u64) -> Result<Sampled> {
    let (dim, law, data) = (target.dim(), target.elliptical(), Regression::generated());
    let walkers = 128;
    let request = serde_json::json!({
        "name": target.kind().name(), "dim": dim, "nu": target.nu(), "seed": seed,
        "walkers": walkers, "steps": 200 * dim.max(10), "thin": dim / 2,
        "whitening": law.and_then(square), "offset": law.map(|law| &law.offset),
        "predictors": columns(&data),
        "responses": data.rows.iter().map(|row| row.1).collect::<Vec<_>>(),
    });
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/with_emcee.py");
    let mut python = Command::new("python")
        .arg(script)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    python
        .stdin
        .take()
        .context("no pipe")?
        .write_all(request.to_string().as_bytes())?;
    let output = python.wait_with_output()?;
    ensure!(output.status.success(), "emcee failed; run.sh installs it");
    let mut numbers = output
        .stdout
        .as_chunks()
        .0
        .iter()
        .map(|&bytes| f64::from_ne_bytes(bytes));
    let (warm_up_seconds, seconds) = numbers.next().zip(numbers.next()).context("no reply")?;
    Ok(Sampled {
        chains: walkers,
        draws: numbers.collect(),
        warm_up_seconds,
        seconds,
    })
}
