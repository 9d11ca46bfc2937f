//! Checkpoints whose state is wrong although their checksum is right.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::channel;
use std::time::Duration;
use std::{fs, thread};

use agnesi::Stream;
use agnesi::abc::{Batch, Classic, Model};
use agnesi::checkpoint::{self, Checkpoint, Error, Save, Writer};
use agnesi_harness::driver::{AbcOptions, Mcmc, Refine, Run, Simulate};
use anyhow::{Result, ensure};

use crate::library::{noisy, quiet_run, study};

const CASES: u64 = 100;

struct Raw<'a>(&'a [u8]);

impl Save for Raw<'_> {
    fn save(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        self.0.iter().try_for_each(|byte| writer.value(byte))
    }
}

/// Overwrites a few bytes of the state, mostly among the counters at its start, and seals it again.
fn garble(whole: &[u8], rng: &mut Stream) -> Vec<u8> {
    let checkpoint = Checkpoint::open(whole).unwrap();
    let mut reader = checkpoint.reader();
    let mut state: Vec<u8> = std::iter::from_fn(|| reader.value().ok()).collect();
    let at = (rng.uniform(0.0_f64, 1.0).powi(3) * state.len() as f64) as usize;
    let len = 1 + rng.word() as usize % 8;
    state
        .iter_mut()
        .skip(at)
        .take(len)
        .for_each(|byte| *byte = rng.word() as u8);
    let mut garbled = Vec::new();
    let sink = |bytes: &[u8]| {
        garbled.extend_from_slice(bytes);
        Ok(())
    };
    checkpoint::write(checkpoint.label(), &Raw(&state), sink).unwrap();
    garbled
}

/// Ends the run with an error after so many simulations.
struct Limited<'a>(&'a AtomicU64, u64);

impl Simulate<[f64; 2], [f64; 2]> for Limited<'_> {
    fn try_simulate(&mut self, batch: &mut Batch<[f64; 2], [f64; 2]>) -> Result<()> {
        ensure!(
            self.0.fetch_add(batch.len() as u64, Relaxed) < self.1,
            "enough"
        );
        noisy.simulate(batch);
        Ok(())
    }
}

fn attempt(run: &Run, options: &AbcOptions, limit: u64) -> Result<String> {
    let calls = AtomicU64::new(0);
    let outcome = run
        .start_abc(&study(), options)?
        .abc(&study(), options, || Limited(&calls, limit))?;
    Ok(outcome.summary_json() + &outcome.to_string())
}

/// Garbles the checkpoint in `folder` in many ways, and resumes from each.
fn assert_survives(folder: &Path, resume: impl Fn() -> Result<String> + Clone + Send + 'static) {
    let path = folder.join("checkpoint");
    let whole = fs::read(&path).unwrap();
    let mut finished = 0;
    for seed in 0..CASES {
        fs::write(&path, garble(&whole, &mut Stream::new(seed))).unwrap();
        let (resume, (sender, ending)) = (resume.clone(), channel());
        thread::spawn(move || sender.send(resume().is_ok()));
        let ending = ending.recv_timeout(Duration::from_secs(60));
        finished += u64::from(ending.unwrap_or_else(|error| panic!("seed {seed}: {error}")));
    }
    assert!(0 < finished && finished < CASES, "{finished} runs finished");
}

#[test]
fn a_garbled_abc_state_causes_no_panic_and_no_hang() {
    for classic in [None, Some(Classic::default())] {
        let folder = tempfile::tempdir().unwrap();
        let run = quiet_run().threads(1).out(&folder);
        let options = AbcOptions {
            classic,
            particles: Some(20),
            tolerance: Some(0.0),
            refine: Some(Refine::Off),
            ..AbcOptions::with_budget(300)
        };
        attempt(&run, &options, 60).unwrap_err();
        assert_survives(folder.path(), move || attempt(&run, &options, 1000));
    }
}

#[test]
fn a_garbled_set_of_chains_causes_no_panic_and_no_hang() {
    let folder = tempfile::tempdir().unwrap();
    let run = quiet_run().threads(1).out(&folder);
    let sample = move || {
        let prior = study().prior;
        let plan = Mcmc {
            chains: 2,
            draws: 200,
            ..Mcmc::new(["a", "b"], &prior)
        };
        let outcome = run
            .clone()
            .mcmc(&plan, || |&[a, b]: &[f64; 2]| -(a * a + b * b))?;
        Ok(outcome.to_string())
    };
    sample().unwrap();
    assert_survives(folder.path(), sample);
}
