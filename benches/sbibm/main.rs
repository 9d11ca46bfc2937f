//! Runs the default ABC on one sbibm task. `benches/sbibm/run.sh` calls it and scores its draws.
//!
//! It takes a request in JSON as its argument, and prints a reply in JSON.

mod tasks;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use agnesi::Stream;
use agnesi::prior::{Independent, Marginal};
use agnesi_harness::driver::{AbcOptions, Run, Study};
use agnesi_harness::output::Sampler;
use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
struct Request {
    task: String,
    observed: Vec<f64>,
    budget: u64,
    seed: u64,
    draws: usize,
}

#[derive(Serialize)]
struct Reply {
    estimator: String,
    /// The time outside the simulator.
    own_seconds: f64,
    draws: Vec<f64>,
}

impl Request {
    /// Every task gets the command line's defaults, and nothing else.
    fn fit<const P: usize, const S: usize>(
        &self,
        prior: [Marginal<f64>; P],
        simulate: fn(&[f64; P], &mut Stream) -> [f64; S],
    ) -> Result<Reply> {
        let names = (1..=P).map(|number| format!("parameter_{number}"));
        let observed = <[f64; S]>::try_from(self.observed.as_slice())?;
        let study = Study::new(names, Independent::new(prior), observed);
        let options = AbcOptions {
            draws: self.draws,
            ..AbcOptions::with_budget(self.budget)
        };
        let simulator_nanos = AtomicU64::new(0);
        let timed = |theta: &[f64; P], rng: &mut Stream| {
            let started = Instant::now();
            let summaries = simulate(theta, rng);
            simulator_nanos.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
            summaries
        };
        let started = Instant::now();
        let outcome = Run::new(&self.task)
            .seed(self.seed)
            .threads(1)
            .quiet()
            .abc(&study, &options, timed)?;
        let own_seconds =
            started.elapsed().as_secs_f64() - 1e-9 * simulator_nanos.into_inner() as f64;
        let Sampler::Abc(record) = outcome.sampler else {
            unreachable!("this was an ABC run")
        };
        Ok(Reply {
            estimator: record.estimator,
            own_seconds,
            draws: outcome.draws.values().to_vec(),
        })
    }

    fn answer(&self) -> Result<Reply> {
        let within = |edge: f64| Marginal::uniform(-edge, edge);
        let log_normal = Marginal::log_normal;
        match self.task.as_str() {
            "two_moons" => self.fit([within(1.0)?; 2], tasks::two_moons),
            "gaussian_mixture" => self.fit([within(10.0)?; 2], tasks::gaussian_mixture),
            "gaussian_linear" => self.fit(
                [Marginal::normal(0.0, 0.1f64.sqrt())?; 10],
                tasks::gaussian_linear,
            ),
            "gaussian_linear_uniform" => self.fit([within(1.0)?; 10], tasks::gaussian_linear),
            "slcp" => self.fit([within(3.0)?; 5], tasks::slcp),
            "sir" => self.fit(
                [
                    log_normal(0.4f64.ln(), 0.5)?,
                    log_normal(0.125f64.ln(), 0.2)?,
                ],
                tasks::sir,
            ),
            "lotka_volterra" => {
                let (rate, meeting) = (log_normal(-0.125, 0.5)?, log_normal(-3.0, 0.5)?);
                self.fit([rate, meeting, rate, meeting], tasks::lotka_volterra)
            }
            other => bail!("there is no task named {other}"),
        }
    }
}

fn main() -> Result<()> {
    // Plain `cargo bench` passes only flags and filters.
    match std::env::args().find(|argument| argument.starts_with('{')) {
        Some(request) => {
            let reply = serde_json::from_str::<Request>(&request)?.answer()?;
            println!("{}", serde_json::to_string(&reply)?);
        }
        None => println!("To score the sbibm tasks, run benches/sbibm/run.sh."),
    }
    Ok(())
}
