//! The workers that evaluate one chain's batches.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use agnesi::Point;
use agnesi::mcmc::{BATCH, Batch, Target};
use anyhow::{Context, Result};

/// A point that takes this long is worth waking a thread for.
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

/// A batch's points and their number.
type Share = (Vec<[f64; BATCH]>, usize);

/// A thread that evaluates shares until the crew is dropped.
struct Helper {
    shares: Sender<Share>,
    answers: Receiver<Result<[f64; BATCH]>>,
}

/// The chain's own thread and its helpers, for one leg.
///
/// Timing decides who evaluates a point, which cannot change its density.
pub struct Crew<'a, D> {
    own: &'a mut D,
    helpers: Vec<Helper>,
    is_slow: bool,
}

impl<'a, D> Crew<'a, D> {
    /// Starts a thread for each density but the first. `point` is any point.
    pub fn new<P: Point<Real = f64> + 'a>(
        scope: &'a Scope<'a, '_>,
        densities: &'a mut [D],
        point: &P,
    ) -> Result<Self>
    where
        D: Density<P>,
    {
        let (own, others) = densities
            .split_first_mut()
            .context("a crew needs a density")?;
        let hire = |density: &'a mut D| {
            let ((shares, inbox), (outbox, answers)) = (channel::<Share>(), channel());
            let mut scratch = point.clone();
            let work = move || {
                let answer = |(rows, len): Share| answer_rows(density, &rows, len, &mut scratch);
                inbox
                    .into_iter()
                    .map(answer)
                    .all(|answers| outbox.send(answers).is_ok())
            };
            thread::Builder::new()
                .spawn_scoped(scope, work)
                .context("cannot start a worker")?;
            Ok(Helper { shares, answers })
        };
        Ok(Self {
            own,
            helpers: others.iter_mut().map(hire).collect::<Result<_>>()?,
            is_slow: false,
        })
    }

    pub fn evaluate<P: Point<Real = f64>>(&mut self, batch: &mut Batch<'_, P>) -> Result<()>
    where
        D: Density<P>,
    {
        if self.helpers.is_empty() {
            return self.own.answer(batch);
        }
        let len = batch.len();
        let share = if self.is_slow {
            len.div_ceil(1 + self.helpers.len())
        } else {
            len
        };
        let busy = self.helpers.iter().zip((share..len).step_by(share));
        for (helper, first) in busy.clone() {
            let mut rows = batch.rows().to_vec();
            rows.iter_mut().for_each(|row| row.rotate_left(first));
            helper.shares.send((rows, share.min(len - first)))?;
        }
        let (mut scratch, began) = (batch.point(0).clone(), Instant::now());
        let own = answer_rows(self.own, batch.rows(), share, &mut scratch)?;
        self.is_slow = began.elapsed() >= SLOW * share as u32;
        batch.set_all(own);
        for (helper, first) in busy {
            for (column, ln_density) in (first..first + share).zip(helper.answers.recv()??) {
                batch.set(column, ln_density);
            }
        }
        Ok(())
    }
}

fn answer_rows<P: Point<Real = f64>>(
    density: &mut impl Density<P>,
    rows: &[[f64; BATCH]],
    len: usize,
    scratch: &mut P,
) -> Result<[f64; BATCH]> {
    let mut answers = [f64::NAN; BATCH];
    density.answer(&mut Batch::new(rows, len, &mut answers, scratch))?;
    Ok(answers)
}
