//! Effective draws per second of processor time, for agnesi, nuts-rs and emcee.
//!
//! Each figure is the median of three runs. The effective sample size is the smallest, bulk or
//! tail, over the coordinates and the log density, and comes from the same code for all.

mod gradient;
mod samplers;

use agnesi::diagnostics::Diagnoser;
use agnesi_harness::Heap;
use agnesi_harness::targets::{Builtin, Kind};
use anyhow::Result;
use nuts_rs::{DiagNutsSettings, LowRankNutsSettings};

use samplers::Sampled;

const TARGETS: [(Kind, usize, Option<f64>); 10] = [
    (Kind::Gaussian, 10, None),
    (Kind::CorrelatedT, 10, Some(1.0)),
    (Kind::CorrelatedT, 2, Some(3.0)),
    (Kind::CorrelatedT, 10, Some(3.0)),
    (Kind::CorrelatedT, 12, Some(3.0)),
    (Kind::CorrelatedT, 50, Some(3.0)),
    (Kind::ProductT, 10, Some(3.0)),
    (Kind::RobustRegression, 10, None),
    (Kind::Skewed, 50, None),
    (Kind::Banana, 10, None),
];

#[derive(Clone, Copy)]
struct Speed {
    per_second: f64,
    /// For one chain, or emcee's ensemble, to warm up and then make 1000 effective draws.
    seconds_to_1000: f64,
}

impl Speed {
    fn of(target: &Builtin, sample: impl Fn(u64) -> Result<Sampled>) -> Result<Self> {
        let (mut rates, mut times) = (Vec::new(), Vec::new());
        for seed in 1..=3 {
            let sampled = sample(seed)?;
            let rate = effective_size(target, &sampled)? / sampled.seconds;
            rates.push(rate);
            times.push(sampled.warm_up_seconds + 1000.0 / rate);
        }
        rates.sort_by(f64::total_cmp);
        times.sort_by(f64::total_cmp);
        Ok(Self {
            per_second: rates[1],
            seconds_to_1000: times[1],
        })
    }

    fn best(self, other: Self) -> Self {
        Self {
            per_second: self.per_second.max(other.per_second),
            seconds_to_1000: self.seconds_to_1000.min(other.seconds_to_1000),
        }
    }
}

fn effective_size(target: &Builtin, sampled: &Sampled) -> Result<f64> {
    let rows = sampled.draws.chunks_exact(target.dim());
    let draws = rows.len() / sampled.chains;
    let mut memory = vec![0.0; Diagnoser::memory_len(sampled.chains, draws)];
    let mut diagnoser = Diagnoser::new(sampled.chains, draws, &mut memory)?;
    let mut least = f64::INFINITY;
    for index in 0..=target.dim() {
        let quantity = |row: &[f64]| {
            row.get(index)
                .copied()
                .unwrap_or_else(|| target.ln_density_at(row))
        };
        least = least.min(
            diagnoser
                .diagnose(&rows.clone().map(quantity).collect::<Vec<_>>())?
                .ess(),
        );
    }
    Ok(least)
}

fn main() -> Result<()> {
    let names: Vec<String> = std::env::args().skip(1).collect();
    println!(
        "Effective draws per second, and in brackets the milliseconds to 1000 with warm-up.\n"
    );
    println!(
        "| Target | agnesi, lanes | agnesi, closure | nuts-rs | emcee | Lanes over nuts-rs |\n|---|---|---|---|---|---|"
    );
    for (kind, dim, nu) in TARGETS {
        if !names.is_empty() && !names.iter().any(|name| name == kind.name()) {
            continue;
        }
        let target = &Builtin::new(kind, Some(dim), nu)?;
        let gradient = gradient::Differentiable::new(target)?;
        let diagonal = Speed::of(target, |seed| {
            samplers::nuts(&gradient, DiagNutsSettings::default(), seed)
        })?;
        let low_rank = Speed::of(target, |seed| {
            samplers::nuts(&gradient, LowRankNutsSettings::default(), seed)
        })?;
        let speeds = [
            Speed::of(target, |seed| samplers::agnesi(dim, target, seed))?,
            Speed::of(target, |seed| {
                samplers::agnesi(dim, |x: &Heap| target.ln_density_at(x), seed)
            })?,
            diagonal.best(low_rank),
            Speed::of(target, |seed| samplers::emcee(target, seed))?,
        ];
        print!(
            "| `{}`{}, d = {dim} |",
            kind.name(),
            nu.map_or(String::new(), |nu| format!(", ν = {nu}"))
        );
        for speed in speeds {
            print!(
                " {:.0} ({:.1}) |",
                speed.per_second,
                1e3 * speed.seconds_to_1000
            );
        }
        println!(" {:.1} |", speeds[0].per_second / speeds[2].per_second);
    }
    Ok(())
}
