//! When one stage of learning has gone as far as it will.

use super::review::Review;
use crate::Real;

/// A misfit that ends a stage at once. Some 93% of independent moves are then accepted.
const CLOSE: f64 = 0.04;
/// A misfit at which more learning is not worth its cost.
pub const GOOD: f64 = 0.12;
/// A misfit at which the map has at least found the mass, and the order of the parameters will do.
pub const FAIR: f64 = 0.5;
const MOST_ROUNDS: u32 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub enum Aim {
    /// Finding the mass, as an annealed normal law.
    Seek,
    /// Learning all the terms of the map's shape.
    Shape,
    /// Probing the curves of a map that has necks, and learning the rest again.
    Necks,
}

/// The means of a round's reviews.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Grade<T> {
    pub merit: T,
    pub misfit: T,
    /// Whether most batches had some weight and were not flattened.
    is_sharp: bool,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Stage<T> {
    pub aim: Aim,
    /// Batches in this round, and how many of them count towards its grade.
    batches: u32,
    reviewed: u32,
    sums: Grade<T>,
    pub rounds: u32,
    /// Rounds that were no better than an earlier one. Each halves the gain, except in seeking.
    pub stalls: u32,
    best_merit: T,
    /// The divergence that this round's probes have found, summed over the coordinates.
    pub neck_misfit: T,
}

impl<T: Real> Stage<T> {
    pub fn new(aim: Aim) -> Self {
        Self {
            aim,
            batches: 0,
            reviewed: 0,
            sums: Grade::default(),
            rounds: 0,
            stalls: 0,
            best_merit: -T::INFINITY,
            neck_misfit: T::ZERO,
        }
    }

    /// The inverse of the gain.
    pub fn caution(&self) -> u32 {
        if self.aim == Aim::Seek {
            1
        } else {
            2 << self.stalls.min(3)
        }
    }

    /// Counts a batch. After the last of a round, which is longer at a small gain, returns its grade.
    pub fn record(&mut self, review: Option<&Review<T>>, round_len: u32) -> Option<Grade<T>> {
        self.batches += 1;
        if let Some(review) = review.filter(|review| !review.is_flattened) {
            self.reviewed += 1;
            self.sums.merit += review.merit;
            self.sums.misfit += review.misfit;
        }
        if self.batches < round_len * self.caution().div_ceil(4) {
            return None;
        }
        let (sums, count) = (
            core::mem::take(&mut self.sums),
            T::from_usize(self.reviewed as usize),
        );
        let is_sharp = 4 * self.reviewed >= 3 * self.batches;
        (self.batches, self.reviewed) = (0, 0);
        Some(Grade {
            merit: sums.merit / count,
            misfit: sums.misfit / count,
            is_sharp,
        })
    }

    /// Takes in the grade of a round, and says whether the stage is over.
    pub fn ends_with(
        &mut self,
        Grade {
            merit,
            misfit,
            is_sharp,
        }: Grade<T>,
    ) -> bool {
        self.rounds += 1;
        let margin = T::of(if self.aim == Aim::Seek { 0.2 } else { 0.01 });
        let has_improved = merit > self.best_merit + margin;
        self.best_merit = self.best_merit.at_least(merit);
        self.stalls += u32::from(!has_improved);
        let has_converged = match self.aim {
            Aim::Seek if !is_sharp => {
                (self.stalls, self.best_merit) = (0, -T::INFINITY);
                false
            }
            Aim::Seek => {
                self.stalls *= u32::from(!has_improved);
                misfit < T::of(FAIR) || self.stalls == 2
            }
            Aim::Shape => {
                misfit < T::of(CLOSE) || self.stalls == 3 || (!has_improved && misfit < T::of(GOOD))
            }
            // A neck holds too little mass to show in the misfit.
            Aim::Necks => {
                self.stalls
                    >= if self.neck_misfit < T::of(CLOSE) {
                        4
                    } else {
                        8
                    }
                    || (self.stalls >= 2 && misfit + self.neck_misfit < T::of(GOOD))
            }
        };
        has_converged || self.rounds >= MOST_ROUNDS
    }
}
