//! What workers share during a generation. Nothing here changes while they run.

use core::ops::Range;

use super::batch::Batch;
use super::metric::Metric;
use super::pool::{Layout, Unweighed};
use super::proposal::Proposal;
use super::space::Space;
use crate::numbers::lanes::{get_lane, load_lanes};
use crate::numbers::memory::{head, head_mut};
use crate::prior::{Prior, RealOf};
use crate::{Key, Lanes, Point, Real, Streams, simd};

/// A distance of the user's own, from simulated to observed summaries.
pub(super) type CustomDistance<'m, S> = &'m (dyn Fn(&S, &S) -> <S as Point>::Real + Sync);

/// The rules of the present generation: what to propose, what to accept and how to weigh it.
///
/// A proposal and its simulation's random numbers are a pure function of the round and the
/// proposal's number, so any worker can take any of them.
pub struct Round<'m, P: Prior, S: Point> {
    pub(super) space: Space<P>,
    pub(super) observed: S,
    pub(super) key: Key,
    /// The first proposals come in pairs with equal parameters, which shows whether the simulator
    /// has any noise. This is how many of them do.
    pub(super) twins: u64,
    /// The largest distance that the ledger wants a row for.
    pub(super) cutoff: RealOf<P>,
    pub(super) proposal: Proposal<'m, RealOf<P>>,
    pub(super) metric: Metric<'m, RealOf<P>>,
    pub(super) custom_distance: Option<CustomDistance<'m, S>>,
}

impl<T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T>> Round<'_, P, S> {
    /// An empty batch for one worker, which serves for the whole run. [`LANES`](crate::LANES) is
    /// the fastest width, and every width gives the same bits.
    pub fn batch<const L: usize>(&self) -> Batch<P::Point, S, L> {
        Batch::new(
            self.space.template.clone(),
            self.observed.clone(),
            self.space.free,
        )
    }

    /// The length of each row of [`Batch::rows`].
    pub fn row_len(&self) -> usize {
        self.layout().width()
    }

    pub(super) fn layout(&self) -> Layout {
        Layout {
            free: self.space.free,
            summaries: self.observed.as_ref().len(),
        }
    }

    /// Takes numbers off the front of `numbers` until the batch is full or they run out. Proposals
    /// outside the prior are only counted. O(p²) for each number.
    pub fn ask<const L: usize>(&self, numbers: &mut Range<u64>, batch: &mut Batch<P::Point, S, L>) {
        let (first, mut len) = (numbers.start, 0);
        while len < L && !numbers.is_empty() {
            if batch.drawn.lane >= L || batch.drawn.next != numbers.start {
                self.draw(numbers.start, batch);
            }
            let taken = (numbers.end - numbers.start).min(L as u64) as usize;
            len = batch.admit(len, taken);
            numbers.start = batch.drawn.next;
        }
        if numbers.is_empty() {
            // What is left may belong to a later generation, with another proposal law.
            batch.drawn.lane = L;
        }
        batch.tally = super::Tally {
            first,
            proposals: numbers.start - first,
            simulations: len as u64,
            failed: 0,
        };
        batch.cutoff = T::NAN;
        let positions = batch.positions.as_mut();
        if (1..L).contains(&len) {
            for coordinate in &mut *positions {
                let filler = coordinate.get(0);
                coordinate.0.get_mut(len..).unwrap_or_default().fill(filler);
            }
        }
        simd::run(
            #[inline(always)]
            || self.space.decode_lanes(positions, batch.theta.as_mut()),
        );
    }

    /// Draws proposals `first..first + L`.
    fn draw<const L: usize>(&self, first: u64, batch: &mut Batch<P::Point, S, L>) {
        let Batch {
            drawn,
            theta: scratch,
            point,
            ..
        } = batch;
        (drawn.next, drawn.lane) = (first, 0);
        let positions = drawn.positions.as_mut();
        simd::run(
            #[inline(always)]
            || drawn.streams = Streams::new(self.key, first),
        );
        if self.proposal.kernels.len == 0 {
            for (lane, number) in (0..L).zip(first..) {
                let mut rng = self.key.child(0).stream(if number < self.twins {
                    number & !1
                } else {
                    number
                });
                self.space.draw(&mut rng, positions, lane);
            }
        } else {
            self.proposal
                .draw(&mut drawn.streams, positions, scratch.as_mut());
        }
        drawn.overshoot = simd::run(
            #[inline(always)]
            || self.space.overshoot(positions),
        );
        if !self.space.prior.fills_domain() {
            for (lane, overshoot) in drawn.overshoot.0.iter_mut().enumerate() {
                let position = positions.iter().map(|x| x.get(lane));
                if self.space.ln_density(position, point) == -T::INFINITY {
                    *overshoot = T::INFINITY;
                }
            }
        }
    }

    /// Measures each simulation in the batch against the observed summaries. O(s) for each.
    pub fn judge<const L: usize>(&self, batch: &mut Batch<P::Point, S, L>) {
        let Batch {
            summaries,
            features,
            summary,
            ..
        } = batch;
        let mut distances = self.metric.measure(
            summaries.as_ref(),
            self.observed.as_ref(),
            features.as_mut(),
        );
        // Zero, or NaN if a summary is not finite. Without a custom distance, that can happen only
        // where the distance is not finite.
        let mut finite = Lanes::ZERO;
        if self.custom_distance.is_some()
            || !distances.0.iter().fold(true, |all, d| all & d.is_finite())
        {
            for &summary in summaries.as_ref() {
                finite += summary * T::ZERO;
            }
        }
        if let Some(distance) = self.custom_distance {
            for lane in
                (0..batch.tally.simulations as usize).filter(|&lane| finite.get(lane) == T::ZERO)
            {
                get_lane(summaries.as_ref(), lane, summary.as_mut());
                distances.set(lane, distance(summary, &self.observed));
            }
        }
        batch.distances = distances + finite;
        batch.tally.failed = head(&batch.distances.0, batch.len())
            .iter()
            .filter(|d| d.is_nan())
            .count() as u64;
        batch.cutoff = self.cutoff;
    }

    /// Gives each particle its importance weight, prior over proposal. For each, O(N p) under the
    /// classic method and O(p²) otherwise. `batch` is only scratch space.
    pub fn weigh<const L: usize>(
        &self,
        particles: Unweighed<'_, T>,
        batch: &mut Batch<P::Point, S, L>,
    ) {
        let positions = head_mut(batch.positions.as_mut(), batch.free);
        for group in particles.chunks(L) {
            load_lanes(positions, &mut group.positions());
            let ln_proposal = self.proposal.ln_density(positions, batch.theta.as_mut());
            let rows = group.positions().zip(ln_proposal.0);
            for (ln_weight, (position, ln_proposal)) in group.weights.iter_mut().zip(rows) {
                let value = self
                    .space
                    .ln_density(position.iter().copied(), &mut batch.point)
                    - ln_proposal;
                // NaN marks a particle as not yet weighed.
                *ln_weight = if value.is_nan() { -T::INFINITY } else { value };
            }
        }
    }
}
