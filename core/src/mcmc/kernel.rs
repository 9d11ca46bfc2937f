//! The chain's steps once its map is fixed: which move comes next, and whether it is accepted.
//!
//! A cycle is a batch of independent moves and then some local ones, the more the worse the map fits.
//! The candidates of independent moves do not depend on the chain, so a whole batch is drawn and
//! evaluated at once. A tempered chain moves each rung in turn, then offers swaps.

use super::ladder::Ladder;
use super::map::{Bounds, Map, Projection};
use super::multi_try::MultiTry;
use super::proposal::Proposal;
use super::site::Site;
use super::table::{BATCH, Table, cell};
use super::{Balance, Method, Settings};
use crate::{Key, Real, math};

/// A kind of step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub enum Move {
    /// To a uniform point of the sphere.
    Independent,
    /// A multi-try step near the current point.
    Local,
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
    fn record(&mut self, accepted: bool) {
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

/// A step of the first rung.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Step<T> {
    pub kind: Move,
    pub ln_ratio: T,
    pub accepted: bool,
}

/// What the kernel works on.
pub struct Space<'m, T> {
    pub map: Map<'m, T>,
    pub bounds: Bounds<'m, T>,
    pub table: Table<'m, T>,
    pub ladder: Ladder<'m, T>,
    /// The try that a local move has chosen so far.
    pub chosen: Site<'m, T>,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Kernel<T> {
    /// The moves of each kind in a cycle.
    independents: u32,
    locals: u32,
    /// How far the cycle has come.
    position: u32,
    /// The rung that moves next.
    rung: u32,
    /// The columns of the table that are in use, and how many of them have been judged.
    columns: u32,
    judged: u32,
    /// The local move under way.
    trial: Option<MultiTry<T>>,
    /// The first rung's last step.
    pub last: Step<T>,
    /// Steps finished, and how many of the first ones are for tuning.
    steps: u64,
    tuning: u32,
    pub rates: Rates,
}

impl<T: Real> Kernel<T> {
    /// A kernel that tunes itself for its first `tuning` steps.
    pub fn new(settings: &Settings<T>, tuning: u32) -> Self {
        // Rungs take turns with the table, so they cannot keep a batch of candidates waiting.
        let block = if settings.temperatures == 1 {
            BATCH as u32
        } else {
            1
        };
        let independents = if settings.method == Method::Auto {
            block
        } else {
            0
        };
        Self {
            independents,
            locals: block,
            position: 0,
            rung: 0,
            columns: 0,
            judged: 0,
            trial: None,
            last: Step {
                kind: Move::Local,
                ln_ratio: T::ZERO,
                accepted: false,
            },
            steps: 0,
            tuning,
            rates: Rates::default(),
        }
    }

    pub fn is_tuning(&self) -> bool {
        self.steps < self.tuning.into()
    }

    /// Whether no move is under way.
    pub fn is_between_steps(&self) -> bool {
        self.trial.is_none() && self.rung == 0
    }

    /// Whether evaluated candidates are waiting for [`Kernel::judge`].
    #[inline(always)]
    pub fn has_candidates(&self) -> bool {
        self.judged < self.columns
    }

    /// Fills the table with the next candidates, and returns their number.
    pub fn propose(
        &mut self,
        space: &mut Space<'_, T>,
        settings: &Settings<T>,
        key: Key,
    ) -> Option<usize> {
        let Space {
            map,
            bounds,
            table,
            ladder,
            chosen,
        } = space;
        let rung = ladder.rung(self.rung as usize);
        let site = ladder.site(self.rung as usize)?;
        let (proposal, columns) = if rung.power == T::ZERO {
            (Proposal::Uniform, 1)
        } else if self.position < self.independents {
            (Proposal::Uniform, self.independents - self.position)
        } else {
            let fresh = MultiTry::new(
                settings.tries,
                settings.balance,
                rung.temper(*site.ln_weight),
            );
            let trial = self.trial.get_or_insert(fresh);
            let (sphere, height) = if trial.is_returning() {
                (&*chosen.sphere, *chosen.height)
            } else {
                (&*site.sphere, *site.height)
            };
            let proposal = match map.form.projection {
                Projection::Flat => Proposal::Flat {
                    from: sphere,
                    step: rung.step,
                    steps: settings.steps,
                },
                _ => Proposal::Tangent {
                    sphere,
                    height,
                    step: rung.step,
                },
            };
            (proposal, trial.wanted())
        };
        (self.columns, self.judged) = (columns.min(BATCH as u32), 0);
        proposal.fill(self.columns as usize, key, map, bounds, site.point, table);
        Some(self.columns as usize)
    }

    /// Goes through evaluated candidates until a move ends. Returns whether that completes a step.
    /// `key` is the one that they were proposed with.
    #[inline(always)]
    pub fn judge(
        &mut self,
        space: &mut Space<'_, T>,
        settings: &Settings<T>,
        key: Key,
    ) -> Option<bool> {
        let step = if self.trial.is_none() {
            self.judge_independent(space)?
        } else if let Some(step) = self.judge_local(space, settings, key) {
            step
        } else {
            return Some(false);
        };
        if self.rung == 0 {
            self.last = step;
            match step.kind {
                Move::Independent => self.rates.independent.record(step.accepted),
                Move::Local => self.rates.local.record(step.accepted),
            }
        }
        if space.ladder.count() > 1 && !self.next_rung(&mut space.ladder, key) {
            return Some(false);
        }
        self.steps += 1;
        self.position += 1;
        if self.position >= self.independents + self.locals {
            self.position = 0;
        }
        if self.steps == self.tuning.into() {
            self.freeze();
        }
        Some(true)
    }

    #[inline(always)]
    fn judge_independent(&mut self, space: &mut Space<'_, T>) -> Option<Step<T>> {
        let (table, column) = (&space.table, self.judged as usize);
        self.judged += 1;
        let rung = space.ladder.rung(self.rung as usize);
        let mut site = space.ladder.site(self.rung as usize)?;
        let ln_ratio = rung.temper(table.ln_weight(column) - *site.ln_weight);
        let accepted = cell(table.ln_chance, column) < ln_ratio;
        if accepted {
            site.adopt(table, column);
        }
        Some(Step {
            kind: Move::Independent,
            ln_ratio,
            accepted,
        })
    }

    /// None while the move wants more tries.
    fn judge_local(
        &mut self,
        space: &mut Space<'_, T>,
        settings: &Settings<T>,
        key: Key,
    ) -> Option<Step<T>> {
        let Space {
            map,
            table,
            ladder,
            chosen,
            ..
        } = space;
        let index = self.rung as usize;
        let rung = ladder.rung(index);
        let trial = self.trial.as_mut()?;
        self.judged = self.columns;
        let mut stream = key.stream(BATCH as u64);
        for column in 0..self.columns as usize {
            if trial.offer(rung.temper(table.ln_weight(column)), || stream.unit()) {
                chosen.adopt(table, column);
            }
        }
        if trial.wanted() > 0 {
            return None;
        }
        let ln_ratio = self.trial.take()?.ln_ratio();
        let accepted = cell(table.ln_chance, 0) < ln_ratio;
        if accepted {
            ladder.site(index)?.copy_from(chosen);
        }
        if self.is_tuning() && settings.step.is_none() {
            let excess = math::exp(ln_ratio.at_most(T::ZERO)) - best_acceptance(settings);
            let step = rung.step * math::exp(self.gain() * excess);
            // On a sphere that fits, acceptance never falls, and this is already a quarter turn.
            let longest = match map.form.projection {
                Projection::Flat => T::MAX,
                _ => T::of(10.0) / math::sqrt(map.dim()),
            };
            ladder.set_step(index, step.at_most(longest).at_least(T::MIN_POSITIVE));
        }
        Some(Step {
            kind: Move::Local,
            ln_ratio,
            accepted,
        })
    }

    /// Passes the turn on. After the last rung, offers swaps and returns true.
    fn next_rung(&mut self, ladder: &mut Ladder<'_, T>, key: Key) -> bool {
        self.rung += 1;
        if (self.rung as usize) < ladder.count() {
            return false;
        }
        self.rung = 0;
        if self.is_tuning() {
            ladder.respace(self.gain() * T::of(0.25));
        }
        let mut stream = key.stream(BATCH as u64 + 1);
        ladder.swap((self.steps % 2) as usize, &mut stream, |accepted| {
            self.rates.swaps.record(accepted)
        });
        true
    }

    /// Falls to nothing over the tuning steps, so that the last ones average out the noise.
    fn gain(&self) -> T {
        let left =
            T::ONE - T::from_usize(self.steps as usize) / T::from_usize(self.tuning as usize);
        left * left * T::of(0.5)
    }

    /// Ends tuning.
    #[cold]
    fn freeze(&mut self) {
        if self.independents == BATCH as u32 {
            let Rate { offered, accepted } = self.rates.independent;
            let rate = T::from_usize(accepted as usize + 1) / T::from_usize(offered as usize + 1);
            let per_independent = (T::ONE - rate) * (T::ONE - rate) / rate;
            self.locals = ((per_independent * T::of(BATCH as f64)).to_usize() as u32)
                .clamp(1, 9 * BATCH as u32);
        }
        (self.position, self.judged) = (0, self.columns);
        self.rates = Rates::default();
    }
}

/// The acceptance rate that gives the longest mean squared jump in high dimensions.
fn best_acceptance<T: Real>(settings: &Settings<T>) -> T {
    let thousandths: u16 = match (settings.tries, settings.balance) {
        (1, _) => 240,
        (2, Balance::Local) => 310,
        (2, Balance::Global) => 320,
        (3, Balance::Local) => 340,
        (3, Balance::Global) => 360,
        (4..=7, Balance::Local) => 390,
        (4..=7, Balance::Global) => 410,
        (8..=14, _) => 450,
        (15..=49, _) => 485,
        (_, Balance::Local) => 560,
        (_, Balance::Global) => 500,
    };
    T::from_usize(thousandths.into()) / T::of(1000.0)
}
