//! Cuts a range of indices into pieces for workers, and puts their results back in order.
//!
//! The cuts follow the clock, which is safe because no result depends on them.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::time::Instant;

use anyhow::Result;
use serde::{Deserialize, Serialize};

/// Seconds of work in a piece: enough to hide a visit to the desk, even from another host.
const USUAL_PIECE: f64 = 5e-3;
/// Pieces shrink to this as the range runs out, so that the workers finish together.
const SMALLEST_PIECE: f64 = 10e-6;
/// Bounds the memory that one piece's results take.
const MOST_INDICES: u64 = 1 << 13;
/// The share of its past that the pace keeps at each piece.
const MEMORY: f64 = 0.8;

/// The result of a stretch of indices.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::driver) struct Piece<R> {
    pub indices: Range<u64>,
    pub result: R,
    /// How long the worker took.
    pub seconds: f64,
}

impl<R> Piece<R> {
    /// Does the work for `indices`, and times it.
    pub fn of(indices: Range<u64>, work: impl FnOnce(Range<u64>) -> Result<R>) -> Result<Self> {
        let started = Instant::now();
        let result = work(indices.clone())?;
        Ok(Self {
            indices,
            result,
            seconds: started.elapsed().as_secs_f64(),
        })
    }
}

/// How fast one worker has lately been getting through indices.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::driver) struct Pace {
    indices: f64,
    seconds: f64,
}

impl Pace {
    fn record<R>(&mut self, piece: &Piece<R>) {
        self.indices = MEMORY * self.indices + (piece.indices.end - piece.indices.start) as f64;
        self.seconds = MEMORY * self.seconds + piece.seconds;
    }

    /// The indices that take about `seconds`, but not many more than have been timed.
    fn indices_in(&self, seconds: f64) -> u64 {
        (self.indices * (seconds / self.seconds).min(2.0)) as u64
    }
}

/// Pieces that are finished and wait for earlier ones, by their first index.
pub(in crate::driver) type Early<R> = BTreeMap<u64, Piece<R>>;

/// Deals out one range.
pub(in crate::driver) struct Dealer<'a, R> {
    undealt: VecDeque<Range<u64>>,
    next_due: u64,
    early: &'a mut Early<R>,
    pace: &'a mut Pace,
    workers: u64,
    /// Pieces of several indices are multiples of this, which fills the lanes.
    grain: u64,
}

impl<'a, R> Dealer<'a, R> {
    /// Deals out `indices`, except those of pieces that a checkpoint had in `early`.
    pub fn new(
        indices: Range<u64>,
        early: &'a mut Early<R>,
        pace: &'a mut Pace,
        workers: usize,
        grain: usize,
    ) -> Self {
        let mut undealt = VecDeque::new();
        let mut from = indices.start;
        early.retain(|&start, Piece { indices: done, .. }| {
            let fits =
                from <= start && start == done.start && start < done.end && done.end <= indices.end;
            if fits {
                undealt.push_back(from..start);
                from = done.end;
            }
            fits
        });
        undealt.push_back(from..indices.end);
        undealt.retain(|gap| !gap.is_empty());
        Self {
            undealt,
            next_due: indices.start,
            early,
            pace,
            workers: workers as u64,
            grain: grain as u64,
        }
    }

    /// The next piece of work, if any is left.
    pub fn deal(&mut self) -> Option<Range<u64>> {
        let left = self.undealt.back()?.end - self.undealt.front()?.start;
        let fair_share = if self.workers == 1 {
            left
        } else {
            left / (2 * self.workers)
        };
        let size = fair_share
            .clamp(
                self.pace.indices_in(SMALLEST_PIECE),
                self.pace.indices_in(USUAL_PIECE),
            )
            .clamp(1, MOST_INDICES);
        let size = if size > self.grain {
            size.next_multiple_of(self.grain)
        } else {
            size
        };
        let gap = self.undealt.pop_front()?;
        let cut = gap.end.min(gap.start.saturating_add(size));
        if cut < gap.end {
            self.undealt.push_front(cut..gap.end);
        }
        Some(gap.start..cut)
    }

    /// Takes in a finished piece.
    pub fn collect(&mut self, piece: Piece<R>) {
        self.pace.record(&piece);
        self.early.insert(piece.indices.start, piece);
    }

    /// The piece that is next in order, once it is finished.
    pub fn next_in_order(&mut self) -> Option<Piece<R>> {
        let piece = self.early.remove(&self.next_due)?;
        self.next_due = piece.indices.end;
        Some(piece)
    }

    /// The pieces that wait for earlier ones.
    pub fn early(&self) -> &Early<R> {
        self.early
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn took(indices: Range<u64>, each: f64) -> Piece<()> {
        Piece {
            seconds: each * (indices.end - indices.start) as f64,
            indices,
            result: (),
        }
    }

    fn sizes(count: u64, each: f64, workers: usize) -> Vec<u64> {
        let (mut early, mut pace) = Default::default();
        let mut dealer = Dealer::new(0..count, &mut early, &mut pace, workers, 16);
        let mut sizes = Vec::new();
        while let Some(indices) = dealer.deal() {
            sizes.push(indices.end - indices.start);
            dealer.collect(took(indices, each));
        }
        sizes
    }

    #[test]
    fn slow_work_is_dealt_singly_and_cheap_work_in_few_pieces() {
        assert_eq!(sizes(1000, 0.02, 32), [1; 1000]);
        let cheap = sizes(1_000_000, 25e-9, 2);
        assert!(cheap.len() < 200, "{cheap:?}");
        assert!(cheap[cheap.len() - 1] <= 416, "{cheap:?}");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn each_index_comes_back_once_and_in_order_across_restarts(
            count in 0..3000_u64,
            each in 0.0..1e-3,
            events: Vec<u8>,
        ) {
            let (mut early, mut pace) = Default::default();
            let (mut finished, mut ordered) = (0, Vec::new());
            for life in events.split(|&event| event > 240) {
                let rest = ordered.len() as u64..count;
                let mut dealer = Dealer::new(rest, &mut early, &mut pace, 5, 4);
                let mut held = Vec::new();
                for &event in life {
                    held.extend((held.len()..5).filter_map(|_| dealer.deal()));
                    if !held.is_empty() {
                        let indices = held.swap_remove(usize::from(event) % held.len());
                        finished += indices.end - indices.start;
                        dealer.collect(took(indices, each));
                    }
                    ordered.extend(std::iter::from_fn(|| dealer.next_in_order()).flat_map(|it| it.indices));
                }
            }
            let mut dealer = Dealer::new(ordered.len() as u64..count, &mut early, &mut pace, 1, 4);
            while let Some(indices) = dealer.deal() {
                finished += indices.end - indices.start;
                dealer.collect(took(indices, each));
            }
            ordered.extend(std::iter::from_fn(|| dealer.next_in_order()).flat_map(|it| it.indices));
            prop_assert_eq!(ordered, (0..count).collect::<Vec<_>>());
            prop_assert_eq!(finished, count, "finished work was done again");
        }
    }
}
