//! A simulator written over lanes, driven by ask and tell.

use agnesi::abc::{self, Abc, Batch, Model, ModelLanes, Settings, Task};
use agnesi::prior::Uniform;
use agnesi::{Error, LANES, simd};

/// Each parameter, seen through normal noise.
struct Noisy {
    sd: f64,
}

impl Model<[f64; 4], [f64; 4]> for Noisy {
    fn simulate<const L: usize>(&mut self, batch: &mut Batch<[f64; 4], [f64; 4], L>) {
        let ModelLanes {
            theta,
            streams,
            summaries,
        } = batch.lanes();
        streams.fill_normal(summaries);
        simd::run(
            #[inline(always)]
            || {
                for (summary, &theta) in summaries.iter_mut().zip(theta) {
                    *summary = theta + *summary * self.sd;
                }
            },
        );
    }
}

fn main() -> Result<(), Error> {
    let prior = Uniform::new([-10.0; 4], [10.0; 4])?;
    let mut memory = vec![0.0; abc::memory_len(1000, 4, 4)];
    let mut abc = Abc::new(
        prior,
        [1.0, 2.0, 3.0, 4.0],
        Settings::new(1000),
        &mut memory,
    )?;
    let (mut model, mut batch) = (Noisy { sd: 0.1 }, abc.round().batch::<LANES>());
    let stop = loop {
        match abc.next_task()? {
            Task::Simulate { round, ledger } => {
                round.ask(&mut ledger.pending(), &mut batch);
                if !batch.is_empty() {
                    model.simulate(&mut batch);
                    round.judge(&mut batch);
                }
                ledger.tell(batch.tally(), batch.rows())?;
            }
            Task::Weigh { round, particles } => round.weigh(particles, &mut batch),
            Task::Finished(generation) => println!("tolerance {:.3}", generation.tolerance),
            Task::Stopped(stop) => break stop,
        }
    };
    println!("{stop}: mean {:.3?}", abc.mean());
    Ok(())
}
