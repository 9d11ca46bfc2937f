//! Instruction counts on the Cortex-M4F: one classic proposal, and three kinds of `exp`.
#![no_std]
#![no_main]

use core::hint::black_box;

use agnesi::abc::{self, Abc, Classic, Model, Settings, Task};
use agnesi::{Error, math};
use agnesi_firmware::{entry, meter, models, println};
use static_cell::ConstStaticCell;

entry!(measure);

fn measure() -> Result<(), Error> {
    println!("proposal {}", classic_proposal()?);
    exponential("micromath", micromath::F32Ext::exp);
    exponential("libm", libm::expf);
    exponential("agnesi", math::exp);
    Ok(())
}

/// The mean cost of asking, simulating, judging and telling one proposal at d = 12.
///
/// Those outside the prior skip the simulator, so they are left out of the mean.
fn classic_proposal() -> Result<u32, Error> {
    const LEN: usize = abc::memory_len(128, 12, 12);
    static MEMORY: ConstStaticCell<[f32; LEN]> = ConstStaticCell::new([0.0; LEN]);
    let settings = Settings::classic(128, Classic::default()).budget(20_000);
    let mut abc = Abc::new(models::wide_box()?, [0.5; 12], settings, MEMORY.take())?;
    let mut batch = abc.round().batch::<1>();
    let (mut total, mut count) = (0, 0);
    loop {
        let from_kernel = abc.generation().is_some();
        match abc.next_task()? {
            Task::Simulate { round, ledger } => {
                let first = ledger.pending().start;
                let (told, cost) = meter::instructions(|| {
                    round.ask(&mut (first..first + 1), &mut batch);
                    models::gaussian::<f32, 12>.simulate(&mut batch);
                    round.judge(&mut batch);
                    ledger.tell(batch.tally(), batch.rows())
                });
                told?;
                if from_kernel && !batch.is_empty() {
                    (total, count) = (total + cost, count + 1);
                }
            }
            Task::Weigh { round, particles } => round.weigh(particles, &mut batch),
            Task::Finished(_) => {}
            Task::Stopped(_) => return Ok(total / count),
        }
    }
}

/// Prints the mean cost of a call, and its worst relative error, between -10 and 0.
fn exponential(name: &str, exp: impl Fn(f32) -> f32) {
    const POINTS: u16 = 10_000;
    let points = || (0..POINTS).map(|i| f32::from(i) * (-10.0 / f32::from(POINTS)));
    let ((), idle) = meter::instructions(|| points().for_each(|x| _ = black_box(black_box(x))));
    let ((), busy) =
        meter::instructions(|| points().for_each(|x| _ = black_box(exp(black_box(x)))));
    let errors = points().map(|x| (f64::from(exp(x)) / libm::exp(x.into()) - 1.0).abs());
    println!(
        "exp {name} {} {:.1e}",
        (busy - idle) / u32::from(POINTS),
        errors.fold(0.0, f64::max)
    );
}
