//! Which move comes next.
//!
//! A cycle is a batch of independent moves, then local moves on the sphere, then local moves in flat
//! space: the worse the map fits, the more local ones. The candidates of independent moves do not
//! depend on the chain, so a whole batch is drawn and evaluated at once.
//!
//! Where the map is too thin the weight is high, and independent moves seldom get in or out. If they
//! leave the chain there, it makes an *excursion*: extra local moves, confined to weights above a
//! fixed level. These keep the target's law within that set, touch nothing outside it, and give no
//! draws, so the chain stays exact.
//!
//! In a tempered chain, a step is a move on each rung and then swaps.

use super::table::BATCH;
use super::{Method, Settings};
use crate::Real;

/// How far above its mean the log weight must be for an excursion.
const HIGH_WEIGHT: f64 = 1.5;

/// A kind of step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub enum Move {
    /// To a uniform point of the sphere.
    Independent,
    /// A multi-try step near the current point.
    Local,
    /// The same under only the linear layer of a learnt map, for where the rest of it misleads.
    Flat,
}

/// How often something was accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Rate {
    /// The number offered.
    pub offered: u64,
    /// The number accepted.
    pub accepted: u64,
}

impl Rate {
    /// The share accepted, or NaN if none was offered.
    pub fn share<T: Real>(self) -> T {
        T::from_u64(self.accepted) / T::from_u64(self.offered)
    }

    #[inline(always)]
    pub(super) fn record(&mut self, accepted: bool) {
        self.offered += 1;
        self.accepted += u64::from(accepted);
    }
}

/// The acceptances of the first rung's moves, and of all swaps.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Rates {
    pub independent: Rate,
    pub local: Rate,
    pub swaps: Rate,
}

impl Rates {
    #[inline(always)]
    pub fn record(&mut self, kind: Move, accepted: bool) {
        match kind {
            Move::Independent => self.independent.record(accepted),
            Move::Local | Move::Flat => self.local.record(accepted),
        }
    }
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Schedule<T> {
    /// The steps of each kind in a cycle, and how far it has come.
    independents: u32,
    locals: u32,
    flats: u32,
    position: u32,
    /// The number of rungs, and the one that moves next.
    rungs: u32,
    rung: u32,
    /// The moves in an excursion, how many are left, and whether this cycle has had its chance of one.
    excursion: u32,
    excursion_left: u32,
    has_looked: bool,
    /// The mean log weight at the looks during tuning, and their number.
    mean_ln_weight: T,
    looks: u32,
    /// The steps from one draw to the next, and how many of them have been taken.
    thinning: u32,
    thinned: u32,
    /// The steps of tuning, and how many of them are left.
    tuning: u32,
    tuning_left: u32,
    is_odd: bool,
}

impl<T: Real> Schedule<T> {
    pub fn new(settings: &Settings<T>, dim: usize, tuning: u32) -> Self {
        let (batch, dim, rungs) = (BATCH as u32, dim as u32, settings.temperatures);
        let (independents, locals, flats, excursion) = match (settings.method, rungs) {
            (Method::Auto, 1) => (batch, batch, batch, 32 + 8 * dim),
            // Rungs take turns with the table, so they cannot keep a batch of candidates waiting.
            (Method::Auto, _) => (1, 7, 0, 0),
            _ => (0, 1, 0, 0),
        };
        Self {
            independents,
            locals,
            flats,
            position: 0,
            rungs,
            rung: 0,
            excursion,
            excursion_left: 0,
            has_looked: false,
            mean_ln_weight: T::ZERO,
            looks: 0,
            // A site needs many local moves to cross the ladder, and the draws between tell little.
            thinning: if rungs > 1 { dim.clamp(2, 16) } else { 1 },
            thinned: 0,
            tuning,
            tuning_left: tuning,
            is_odd: false,
        }
    }

    #[inline(always)]
    pub fn next_move(&self) -> Move {
        match self.position.checked_sub(self.independents) {
            None => Move::Independent,
            Some(past) if past < self.locals => Move::Local,
            Some(_) => Move::Flat,
        }
    }

    pub fn independents_left(&self) -> u32 {
        self.independents.saturating_sub(self.position)
    }

    #[inline(always)]
    pub fn rung(&self) -> usize {
        self.rung as usize
    }

    /// 0 and 1 in turn, step by step.
    pub fn parity(&self) -> usize {
        self.is_odd.into()
    }

    #[inline(always)]
    pub fn is_tuning(&self) -> bool {
        self.tuning_left > 0
    }

    /// Whether the next move to end is the first rung's, and no excursion's.
    #[inline(always)]
    pub fn is_between_steps(&self) -> bool {
        self.rung == 0 && self.excursion_left == 0
    }

    /// Falls to nothing over the tuning steps, so that the last ones average out the noise.
    pub fn gain(&self) -> T {
        let left = T::from_usize(self.tuning_left as usize) / T::from_usize(self.tuning as usize);
        left * left * T::of(0.5)
    }

    /// Call with the chain's log weight before a local move. A cycle's first may begin an excursion.
    pub fn look_at(&mut self, ln_weight: T) {
        if core::mem::replace(&mut self.has_looked, true) {
            return;
        }
        if self.is_tuning() {
            // Forgets the first looks, which may be far from typical.
            self.looks += 1;
            let share = T::of(2.0) / T::from_usize(self.looks as usize + 1);
            self.mean_ln_weight += share * (ln_weight - self.mean_ln_weight);
        } else if self.looks > 0 && self.is_high(ln_weight) {
            self.excursion_left = self.excursion;
        }
    }

    fn is_high(&self, ln_weight: T) -> bool {
        ln_weight > self.mean_ln_weight + T::of(HIGH_WEIGHT)
    }

    /// A candidate's log weight, or minus infinity if an excursion may not go there.
    pub fn confine(&self, ln_weight: T) -> T {
        if self.excursion_left == 0 || self.is_high(ln_weight) {
            ln_weight
        } else {
            -T::INFINITY
        }
    }

    /// By how much to shorten the next local move, and whether it is to keep its direction from the
    /// centre. What the map misses is often a narrow ridge that runs outwards, so an excursion's
    /// moves take turns at several lengths, along the radius and across it.
    pub fn variation(&self) -> (T, bool) {
        let turn = self.excursion_left;
        (T::from_usize(1 << (2 * (turn / 2 % 3))), turn % 2 == 1)
    }

    /// Counts a move, and returns whether it was the last of a step.
    #[inline(always)]
    pub fn finish_move(&mut self) -> bool {
        if self.excursion_left > 0 {
            self.excursion_left -= 1;
            return false;
        }
        count(&mut self.rung, self.rungs)
    }

    /// Counts a step, and returns whether it is one that gives a draw.
    #[inline(always)]
    pub fn finish_step(&mut self) -> bool {
        self.tuning_left = self.tuning_left.saturating_sub(1);
        self.is_odd = !self.is_odd;
        if count(
            &mut self.position,
            self.independents + self.locals + self.flats,
        ) {
            self.has_looked = false;
        }
        count(&mut self.thinned, self.thinning)
    }

    /// Fixes the cycle for good, from how the independent moves have fared in tuning.
    #[cold]
    pub fn settle(&mut self, independent: Rate) {
        if self.flats > 0 {
            let rate = T::from_usize(independent.accepted as usize + 1)
                / T::from_usize(independent.offered as usize + 1);
            let per_independent = (T::ONE - rate) * (T::ONE - rate) / rate;
            let count = ((per_independent * T::of(BATCH as f64)).to_usize() as u32)
                .clamp(1, 9 * BATCH as u32);
            (self.locals, self.flats) = (count - count / 2, count / 2);
        }
        (self.position, self.thinned, self.has_looked) = (0, 0, false);
    }
}

/// Adds one, and returns whether that has brought the counter round to zero.
#[inline(always)]
fn count(counter: &mut u32, period: u32) -> bool {
    *counter = if *counter + 1 < period {
        *counter + 1
    } else {
        0
    };
    *counter == 0
}
