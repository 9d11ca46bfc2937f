//! Effective draws per second of wall time against the number of tries, when a density takes 1 ms.
//!
//! The density sleeps, so the workers need no cores of their own. Warm-up and the effective sample
//! size come from the same chains without the sleep.

use std::time::{Duration, Instant};

use agnesi::linalg;
use agnesi::mcmc::{Method, Settings};
use agnesi::prior::{Independent, Marginal};
use agnesi_harness::driver::{Mcmc, Run};
use agnesi_harness::output::Sampler;
use anyhow::{Result, bail};

type Point = [f64; 10];

const CHAINS: usize = 2;
const TRIES: [u32; 5] = [1, 2, 4, 8, 16];
const TIMED_DRAWS: usize = 1500;
const COUNTED_DRAWS: usize = 200_000;

fn normal(x: &Point) -> f64 {
    -0.5 * linalg::dot(x, x)
}

/// Its edges are not declared, so no map fits it.
fn cube(x: &Point) -> f64 {
    if x.iter().all(|x| x.abs() < 2.5) {
        0.0
    } else {
        f64::NEG_INFINITY
    }
}

fn effective_per_second(
    density: fn(&Point) -> f64,
    settings: Settings<f64>,
    workers: usize,
) -> Result<f64> {
    let support = Independent::new([Marginal::flat(); 10]);
    let plan = |draws| Mcmc {
        chains: CHAINS,
        draws,
        settings,
        ..Mcmc::new(('a'..='j').map(String::from), &support)
    };
    let run = Run::new("tries").quiet().threads(CHAINS);
    let Sampler::Mcmc(long) = run.clone().mcmc(&plan(COUNTED_DRAWS), || density)?.sampler else {
        bail!("not an MCMC run")
    };

    let folder = tempfile::tempdir()?;
    let run = run.out(&folder);
    run.clone().mcmc(&plan(4), || density)?;
    let slow = |x: &Point| {
        std::thread::sleep(Duration::from_millis(1));
        density(x)
    };
    let mut started = plan(4 + TIMED_DRAWS).begin(run.threads(workers))?;
    let began = Instant::now();
    started.mcmc(&plan(4 + TIMED_DRAWS), || slow)?;
    Ok(long.min_ess * (TIMED_DRAWS as f64 / COUNTED_DRAWS as f64) / began.elapsed().as_secs_f64())
}

fn main() -> Result<()> {
    println!(
        "| Target, method | Workers | 1 try | 2 | 4 | 8 | 16 |\n|---|---|---|---|---|---|---|"
    );
    for (name, density, method) in [
        ("normal", normal as fn(&Point) -> f64, Method::Auto),
        ("cube", cube, Method::Auto),
        ("cube", cube, Method::Smtm),
        ("normal", normal, Method::Mtm),
    ] {
        for workers in [CHAINS, 16 * CHAINS] {
            print!("| {name}, `{}` | {workers} |", method.name());
            for tries in TRIES {
                // Without spare workers more tries only cost more, which the first two show.
                if workers == CHAINS && tries > 2 {
                    print!(" |");
                    continue;
                }
                let rate = effective_per_second(
                    density,
                    Settings::new().method(method).tries(tries),
                    workers,
                )?;
                print!(" {rate:.0} |");
            }
            println!();
        }
    }
    Ok(())
}
