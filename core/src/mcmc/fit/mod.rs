//! Learning the map of [`Method::Auto`](super::Method::Auto). No draws are stored.
//!
//! First the map seeks the mass, as an annealed normal law. Then it takes on one [`Shape`] after
//! another, each until it stops improving, and ends with the first that fits. If none does, it starts
//! again with the parameters in reverse order, and keeps the best map that it has seen.

mod gradient;
mod review;

use gradient::Gradient;
use review::Review;

use super::map::{Axis, Bounds, Map, Projection, Shape};
use super::site::Site;
use super::table::{BATCH, Table};
use crate::{Real, Stream, linalg, math};

/// A misfit that ends learning at once. Some 93% of independent moves are then accepted.
const CLOSE: f64 = 0.04;
/// A misfit at which a richer shape is not worth its cost.
const GOOD: f64 = 0.12;
/// A misfit at which another order of the parameters is not worth trying.
const FAIR: f64 = 0.5;
/// The most rounds that seeking, or any one shape, may take.
const MOST_ROUNDS: u32 = 200;

/// Sums over the batches of a round.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
struct Round<T> {
    batches: u32,
    /// Batches in which some candidate had weight.
    reviewed: u32,
    merit: T,
    misfit: T,
    power: T,
}

/// Seeking, or learning one shape.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
struct Stage<T> {
    is_seeking: bool,
    rounds: u32,
    /// Rounds that were no better than an earlier one. Each halves the gain, except in seeking.
    stalls: u32,
    best_merit: T,
}

impl<T: Real> Stage<T> {
    fn new(is_seeking: bool) -> Self {
        Self {
            is_seeking,
            rounds: 0,
            stalls: 0,
            best_merit: -T::INFINITY,
        }
    }

    /// The inverse of the gain.
    fn caution(&self) -> u32 {
        if self.is_seeking {
            1
        } else {
            2 << self.stalls.min(3)
        }
    }

    /// Takes in the means of a round, and says whether the stage is over.
    fn ends_with(&mut self, merit: T, misfit: T, power: T) -> bool {
        self.rounds += 1;
        let margin = T::of(if self.is_seeking { 0.2 } else { 0.01 });
        let has_improved = merit > self.best_merit + margin;
        self.best_merit = self.best_merit.at_least(merit);
        self.stalls += u32::from(!has_improved);
        let has_converged = if !self.is_seeking {
            misfit < T::of(CLOSE) || self.stalls == 3 || (!has_improved && misfit < T::of(GOOD))
        } else if power < T::of(0.9) {
            // Merits at different powers cannot be compared.
            (self.stalls, self.best_merit) = (0, -T::INFINITY);
            false
        } else {
            self.stalls *= u32::from(!has_improved);
            misfit < T::of(FAIR) || self.stalls == 2
        };
        has_converged || self.rounds >= MOST_ROUNDS
    }
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Progress<T> {
    round: Round<T>,
    stage: Stage<T>,
    is_reversed: bool,
    /// Of the best map so far.
    merit: T,
    /// Of the best map so far: about the variance of its log weights.
    pub misfit: T,
}

pub struct Fit<'m, T> {
    pub progress: Progress<T>,
    pub best: Map<'m, T>,
    gradient: Gradient<'m, T>,
}

impl<'m, T: Real> Fit<'m, T> {
    pub const fn len(dim: usize) -> usize {
        Map::<T>::len(dim) + Gradient::<T>::len(dim)
    }

    pub fn new(dim: usize, memory: &mut &'m mut [T]) -> Self {
        let progress = Progress {
            round: Round::default(),
            stage: Stage::new(true),
            is_reversed: false,
            merit: -T::INFINITY,
            misfit: T::INFINITY,
        };
        Self {
            progress,
            best: Map::new(dim, Projection::Flat, memory),
            gradient: Gradient::new(dim, memory),
        }
    }

    /// Centres the map on the start.
    pub fn begin(
        &mut self,
        map: &mut Map<'_, T>,
        bounds: &Bounds<'_, T>,
        start: &[T],
        stream: &mut Stream,
    ) {
        for (stored, &value) in map.axes.iter_mut().zip(start) {
            let axis = Axis::read(stored);
            let (centre, _) = bounds.invert(axis.parameter, value, stream);
            // Wide enough for the candidates to differ from a distant start.
            let width = (centre.abs() * T::of(1e-3)).at_least(T::ONE);
            *stored = Axis {
                centre,
                width,
                ..axis
            }
            .write();
        }
        map.restart();
        self.best.copy_from(map);
    }

    /// Learns from a full table of uniform proposals, and moves `site` to the best of them. Returns
    /// whether the map is final. It will be no richer than `richest`.
    pub fn learn(
        &mut self,
        map: &mut Map<'_, T>,
        table: &mut Table<'_, T>,
        site: &mut Site<'_, T>,
        richest: Shape,
    ) -> bool {
        let Progress { round, stage, .. } = &mut self.progress;
        round.batches += 1;
        match Review::new(table, map.dim(), stage.is_seeking) {
            Some(review) => {
                site.adopt(table, review.best);
                round.reviewed += 1;
                round.merit += review.merit;
                round.misfit += review.misfit;
                round.power += review.power;
                let push = review.push / T::from_usize(stage.caution() as usize);
                self.gradient.step(map, table, push, !stage.is_seeking);
            }
            None => map.widen(T::of(0.8)),
        }
        // Some three evaluations for each number to learn, and more as the steps shrink.
        let triangles = if map.form.shape == Shape::Curved {
            2
        } else {
            1
        };
        let batches =
            (3 * map.factor.len() / BATCH).max(16) as u32 * triangles * stage.caution().div_ceil(4);
        if round.batches < batches {
            return false;
        }
        let Round {
            reviewed,
            merit,
            misfit,
            power,
            ..
        } = core::mem::take(round);
        let count = T::from_usize(reviewed as usize);
        let (merit, misfit) = (merit / count, misfit / count);
        map.form.ln_determinant = linalg::ln_determinant(map.factor);
        stage.ends_with(merit, misfit, power / count)
            && self.next_stage(map, merit, misfit, richest)
    }

    fn next_stage(&mut self, map: &mut Map<'_, T>, merit: T, misfit: T, richest: Shape) -> bool {
        let progress = &mut self.progress;
        let was_seeking = core::mem::replace(&mut progress.stage, Stage::new(false)).is_seeking;
        if was_seeking {
            return false;
        }
        if merit > progress.merit {
            (progress.merit, progress.misfit) = (merit, misfit);
            self.best.copy_from(map);
        }
        if progress.misfit >= T::of(GOOD) {
            if map.form.shape < richest {
                measure_axes(map);
                map.form.shape = if map.form.shape == Shape::Skewed {
                    Shape::Curved
                } else {
                    Shape::Skewed
                };
                return false;
            }
            if richest == Shape::Curved && !progress.is_reversed && progress.misfit >= T::of(FAIR) {
                (progress.is_reversed, progress.stage) = (true, Stage::new(true));
                map.axes.reverse();
                map.restart();
                return false;
            }
        }
        map.copy_from(&self.best);
        true
    }
}

/// Anchors each feature at the centre, with the width that the linear layer gives it.
fn measure_axes<T: Real>(map: &mut Map<'_, T>) {
    for (stored, row) in map.axes.iter_mut().zip(linalg::rows(map.factor)) {
        let axis = Axis::read(stored);
        *stored = Axis {
            anchor: axis.centre,
            width: math::sqrt(linalg::dot(row, row)),
            ..axis
        }
        .write();
    }
}
