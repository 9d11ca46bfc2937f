//! The workers that evaluate one chain's batches.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use agnesi::Point;
use agnesi::mcmc::{BATCH, Batch, Target};
use anyhow::Result;

use crate::driver::parallel_map;

/// A point that takes this long is worth starting a thread for.
const SLOW: Duration = Duration::from_micros(200);

/// A [`Target`] that may fail, as another program may. Every target is one.
pub trait Density<P: Point>: Send {
    /// Sets the log density of each point. An error ends the run.
    fn answer(&mut self, batch: &mut Batch<'_, P>) -> Result<()>;
}

impl<P: Point, T: Target<P> + Send> Density<P> for T {
    #[inline]
    fn answer(&mut self, batch: &mut Batch<'_, P>) -> Result<()> {
        self.evaluate(batch);
        Ok(())
    }
}

/// Timing decides who evaluates a point, which cannot change its density.
pub struct Crew<D> {
    members: Vec<Mutex<D>>,
    is_slow: bool,
}

impl<D> Crew<D> {
    pub fn new(size: usize, density: impl Fn() -> D) -> Self {
        Self {
            members: (0..size).map(|_| Mutex::new(density())).collect(),
            is_slow: false,
        }
    }

    pub fn evaluate<P: Point<Real = f64>>(&mut self, batch: &mut Batch<'_, P>) -> Result<()>
    where
        D: Density<P>,
    {
        if let [only] = &mut self.members[..] {
            return only.get_mut().expect("no worker panicked").answer(batch);
        }
        let len = batch.len();
        let share = if self.is_slow {
            len.div_ceil(self.members.len())
        } else {
            len
        };
        let point = batch.point(0).clone();
        let shares = len.div_ceil(share);
        let answers = parallel_map(shares, shares, |index| {
            let columns = index * share..len.min((index + 1) * share);
            let (mut rows, mut scratch) = (batch.rows().to_vec(), point.clone());
            rows.iter_mut()
                .for_each(|row| row.rotate_left(columns.start));
            let mut answers = [f64::NAN; BATCH];
            let mut member = self.members[index].lock().expect("no worker panicked");
            let began = Instant::now();
            member.answer(&mut Batch::new(
                &rows,
                columns.len(),
                &mut answers,
                &mut scratch,
            ))?;
            Ok((began.elapsed() / columns.len() as u32, columns.zip(answers)))
        })?;
        self.is_slow = answers.iter().all(|(time, _)| *time >= SLOW);
        for (column, ln_density) in answers.into_iter().flat_map(|(_, answers)| answers) {
            batch.set(column, ln_density);
        }
        Ok(())
    }
}
