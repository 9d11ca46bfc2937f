//! Fits a decay curve to counts, with the learnt distance and refinement.

use agnesi::abc::{self, Abc, Settings};
use agnesi::prior::{Independent, Marginal};
use agnesi::{Stream, math};

const BUDGET: usize = 10_000;
const PARTICLES: usize = 1000;

/// Counts in six consecutive hours.
fn simulate(&[initial, rate]: &[f64; 2], rng: &mut Stream) -> [f64; 6] {
    [0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|hour| rng.poisson(initial * math::exp(-rate * hour)))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let prior = Independent::new([
        Marginal::log_uniform(1.0, 1e4)?,
        Marginal::exponential(1.0)?,
    ]);
    let observed = simulate(&[200.0, 0.4], &mut Stream::new(1));

    let mut memory = vec![0.0; abc::memory_len(PARTICLES, 2, 6)];
    let mut table = vec![0.0; abc::table_len(BUDGET, 2, 6)];
    let settings = Settings::new(PARTICLES).budget(BUDGET as u64);
    let mut abc = Abc::new(prior, observed, settings, &mut memory)?.with_table(&mut table)?;
    let stop = abc.run(simulate)?;
    println!("{stop}: mean {:.3?}, sd {:.3?}", abc.mean(), abc.sd());

    let mut workspace = vec![0.0; abc::refinement_len(BUDGET, 2, 6)];
    let refined = abc.refine(&mut workspace)?;
    match refined.objection() {
        Some(objection) => println!("the particles stand, because {objection}"),
        None => refined
            .draws()
            .take(3)
            .for_each(|draw| println!("refined draw {draw:.3?}")),
    }
    Ok(())
}
