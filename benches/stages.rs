//! The stages around the samplers, each on its own, at a tenth of its usual size, at that size and
//! at ten times it. There are 12 parameters. Run with `cargo bench --bench stages`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use agnesi::abc::{self, Abc, Settings};
use agnesi::checkpoint::{self, Checkpoint};
use agnesi::diagnostics::Diagnoser;
use agnesi::prior::Uniform;
use agnesi::{Stream, math, psis};
use agnesi_harness::driver::{AbcOptions, Mcmc, Refine, Run, Study};
use agnesi_harness::report;
use anyhow::{Result, anyhow};

const DIM: usize = 12;
const CHAINS: usize = 4;
const LEAST_TIME: Duration = Duration::from_millis(300);

type Point = [f64; DIM];

/// Each stage's name, with its time in milliseconds.
type Times = Vec<(&'static str, f64)>;

fn simulate(theta: &Point, rng: &mut Stream) -> Point {
    theta.map(|t| rng.normal(math::asinh(t), 0.3))
}

fn study() -> Result<Study<'static, Uniform<Point>, Point>> {
    let names = (1..=DIM).map(|number| format!("x{number}"));
    let prior = Uniform::new([-3.0; DIM], [3.0; DIM])?;
    Ok(Study::new(names, prior, [0.5; DIM]))
}

/// The best of as many runs as fit in [`LEAST_TIME`].
fn time<R>(mut stage: impl FnMut() -> Result<R>) -> Result<f64> {
    let (began, mut best) = (Instant::now(), f64::INFINITY);
    while began.elapsed() < LEAST_TIME {
        let started = Instant::now();
        black_box(stage()?);
        best = best.min(1e3 * started.elapsed().as_secs_f64());
    }
    Ok(best)
}

/// The stages that read the table of recent simulations.
fn with_table(rows: usize) -> Result<Times> {
    let Study {
        prior, observed, ..
    } = study()?;
    let budget = 2 * rows as u64;
    let settings = Settings::new(abc::particles_for(budget, DIM)).budget(budget);
    let mut memory = vec![0.0; settings.memory_len(DIM, DIM)];
    let mut table = vec![0.0; abc::table_len(rows, DIM, DIM)];
    let mut abc = Abc::new(prior, observed, settings, &mut memory)?.with_table(&mut table)?;
    abc.run(simulate)?;

    let mut scratch = vec![0.0; abc::refinement_len(rows, DIM, DIM)];
    let refine = time(|| {
        let fit = abc.refine(&mut scratch).map_err(|why| anyhow!("{why}"))?;
        Ok(fit.draws().take(4000).last())
    })?;
    let mut bytes = Vec::new();
    let save = time(|| {
        bytes.clear();
        Ok(checkpoint::write(&[], &abc, |more| {
            bytes.extend_from_slice(more);
            Ok(())
        })?)
    })?;
    let restore = time(|| Ok(Checkpoint::open(&bytes)?.restore(&mut abc)?))?;
    Ok(vec![
        ("Refinement, with 4,000 draws", refine),
        ("Saving a checkpoint to memory", save),
        ("Restoring it", restore),
    ])
}

fn with_particles(count: usize) -> Result<Times> {
    let mut rng = Stream::new(1);
    let weights: Vec<f64> = (0..count)
        .map(|_| math::exp(rng.standard_normal()))
        .collect();
    let mut scratch = vec![0.0; 2 * count];
    let options = AbcOptions {
        particles: Some(count),
        draws: count,
        refine: Some(Refine::Off),
        ..AbcOptions::with_budget(10 * count as u64)
    };
    let outcome = Run::new("").quiet().abc(&study()?, &options, simulate)?;
    Ok(vec![
        (
            "Pareto smoothing",
            time(|| Ok(psis::smooth(&mut weights.clone(), &mut scratch)?))?,
        ),
        ("The report of ABC", time(|| Ok(report::of_run(&outcome)))?),
    ])
}

fn with_draws(count: usize) -> Result<Times> {
    let Study { names, prior, .. } = study()?;
    let plan = Mcmc {
        chains: CHAINS,
        draws: count / CHAINS,
        ..Mcmc::new(names, &prior)
    };
    let density = |x: &Point| x.iter().map(|x| -x * x).sum::<f64>();
    let outcome = Run::new("").quiet().mcmc(&plan, || density)?;
    let draws = &outcome.draws;

    let mut memory = vec![0.0; Diagnoser::memory_len(CHAINS, plan.draws)];
    let mut diagnoser = Diagnoser::new(CHAINS, plan.draws, &mut memory)?;
    let diagnose = time(|| {
        let each = (0..DIM).map(|index| diagnoser.diagnose(&draws.column(index)));
        Ok(each.collect::<Result<Vec<_>, _>>()?)
    })?;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("draws.csv");
    Ok(vec![
        ("R-hat and ESS", diagnose),
        ("Means and quantiles", time(|| Ok(draws.parameters()))?),
        ("Writing `draws.csv`", time(|| draws.write_csv(&path))?),
        ("The report of MCMC", time(|| Ok(report::of_run(&outcome)))?),
    ])
}

fn rows(usual: usize, unit: &str, stages: fn(usize) -> Result<Times>) -> Result<()> {
    let (small, middle, large) = (stages(usual / 10)?, stages(usual)?, stages(10 * usual)?);
    for (((name, small), (_, middle)), (_, large)) in small.into_iter().zip(middle).zip(large) {
        println!("| {name} | {usual} {unit} | {small:.3} | {middle:.2} | {large:.1} |");
    }
    Ok(())
}

fn main() -> Result<()> {
    println!("Milliseconds.\n");
    println!("| Stage | Usual size | A tenth | Usual | Ten times |");
    println!("|---|---|---|---|---|");
    rows(50_000, "rows in the table", with_table)?;
    rows(4000, "particles", with_particles)?;
    rows(40_000, "draws", with_draws)
}
