//! The chain's steps once its map is fixed: proposing each move, and accepting or rejecting it.

use super::map::{Form, Projection, Shape};
use super::multi_try::MultiTry;
use super::proposal::Proposal;
use super::schedule::{Move, Rates, Schedule};
use super::space::{Purpose, Space};
use super::table::{BATCH, cell};
use super::{Method, Settings};
use crate::{Key, Real, math};

/// How one move ended.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Step<T> {
    pub kind: Move,
    pub ln_ratio: T,
    pub accepted: bool,
}

/// A map's form, and the size of local moves under it.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
struct View<T> {
    form: Form<T>,
    step: T,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Kernel<T> {
    pub schedule: Schedule<T>,
    /// The columns of the table that are in use, and how many of them have been judged.
    columns: u32,
    judged: u32,
    /// The local move under way.
    trial: Option<MultiTry<T>>,
    /// The flat view, or the sphere's while the chain makes flat moves.
    other_view: View<T>,
    /// The first rung's last step.
    pub last: Step<T>,
    pub rates: Rates,
}

impl<T: Real> Kernel<T> {
    /// A kernel that tunes itself for its first `tuning` steps.
    pub fn new(settings: &Settings<T>, dim: usize, tuning: u32) -> Self {
        let form = Form {
            projection: Projection::Flat,
            shape: Shape::Elliptical,
            ln_determinant: T::ZERO,
        };
        Self {
            schedule: Schedule::new(settings, dim, tuning),
            columns: 0,
            judged: 0,
            trial: None,
            other_view: View {
                form,
                step: first_step(form.projection, dim),
            },
            last: Step {
                kind: Move::Local,
                ln_ratio: T::ZERO,
                accepted: false,
            },
            rates: Rates::default(),
        }
    }

    /// The shape of the whole map, and the size of local moves under it.
    pub fn shape_and_step(&self, space: &Space<'_, T>) -> (Shape, T) {
        match self.other_view {
            View {
                form:
                    Form {
                        projection: Projection::Flat,
                        ..
                    },
                ..
            } => (space.map.form.shape, space.ladder.rung(0).step),
            View { form, step } => (form.shape, step),
        }
    }

    /// Whether no move is under way.
    pub fn is_between_steps(&self) -> bool {
        self.trial.is_none() && self.schedule.is_between_steps()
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
        let kind = self.schedule.next_move();
        if settings.method == Method::Auto
            && (kind == Move::Flat) != (space.map.form.projection == Projection::Flat)
        {
            let view = View {
                form: space.map.form,
                step: space.ladder.rung(0).step,
            };
            let View { form, step } = core::mem::replace(&mut self.other_view, view);
            space.map.form = form;
            space.ladder.set_step(0, step);
            space.relocate(key)?;
        }
        let Space {
            map,
            bounds,
            table,
            ladder,
            chosen,
        } = space;
        let rung = ladder.rung(self.schedule.rung());
        let site = ladder.site(self.schedule.rung())?;
        let (proposal, columns) = if kind == Move::Independent || rung.power == T::ZERO {
            (Proposal::Uniform, self.schedule.independents_left().max(1))
        } else {
            let trial = self.trial.get_or_insert_with(|| {
                self.schedule.look_at(*site.ln_weight);
                MultiTry::new(
                    settings.tries,
                    settings.balance,
                    rung.temper(*site.ln_weight),
                )
            });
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
                _ => {
                    let (shrinkage, keeps_direction) = self.schedule.variation();
                    Proposal::Tangent {
                        sphere,
                        height,
                        step: rung.step / shrinkage,
                        keeps_direction,
                    }
                }
            };
            (proposal, trial.wanted())
        };
        (self.columns, self.judged) = (columns.min(BATCH as u32), 0);
        proposal.fill(self.columns as usize, key, map, bounds, site.point, table);
        Some(self.columns as usize)
    }

    /// Goes through evaluated candidates until a move ends, and returns whether that gives a draw.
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
        if self.schedule.is_between_steps() {
            self.last = step;
            self.rates.record(step.kind, step.accepted);
        }
        if !self.schedule.finish_move() {
            return Some(false);
        }
        if space.ladder.count() > 1 {
            self.swap(space, key);
        }
        let was_tuning = self.schedule.is_tuning();
        let gives_draw = self.schedule.finish_step();
        if was_tuning && !self.schedule.is_tuning() {
            self.schedule.settle(self.rates.independent);
            (self.judged, self.rates) = (self.columns, Rates::default());
        }
        Some(gives_draw && !was_tuning)
    }

    #[inline(always)]
    fn judge_independent(&mut self, space: &mut Space<'_, T>) -> Option<Step<T>> {
        let (table, column) = (&space.table, self.judged as usize);
        self.judged += 1;
        let rung = space.ladder.rung(self.schedule.rung());
        let mut site = space.ladder.site(self.schedule.rung())?;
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
        let index = self.schedule.rung();
        let rung = ladder.rung(index);
        let trial = self.trial.as_mut()?;
        self.judged = self.columns;
        let mut stream = key.stream(Purpose::Choice as u64);
        for column in 0..self.columns as usize {
            let ln_weight = self.schedule.confine(table.ln_weight(column));
            if trial.offer(rung.temper(ln_weight), || stream.unit()) {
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
        if self.schedule.is_tuning() && settings.step.is_none() {
            let excess = math::exp(ln_ratio.at_most(T::ZERO))
                - MultiTry::best_acceptance(settings.tries, settings.balance);
            let longest = match map.form.projection {
                Projection::Flat => T::MAX,
                // Independent moves make the long jumps, so these stay short, for where those fail.
                _ if settings.method == Method::Auto && ladder.count() == 1 => {
                    T::of(3.0) / map.dim()
                }
                // On a sphere that fits, acceptance never falls, and this is already a quarter turn.
                _ => T::of(10.0) / math::sqrt(map.dim()),
            };
            let step = rung.step * math::exp(self.schedule.gain() * excess);
            ladder.set_step(index, step.at_most(longest).at_least(T::MIN_POSITIVE));
        }
        Some(Step {
            kind: self.schedule.next_move(),
            ln_ratio,
            accepted,
        })
    }

    fn swap(&mut self, space: &mut Space<'_, T>, key: Key) {
        if self.schedule.is_tuning() {
            space.ladder.respace(self.schedule.gain() * T::of(0.25));
        }
        let mut stream = key.stream(Purpose::Swaps as u64);
        space
            .ladder
            .swap(self.schedule.parity(), &mut stream, |accepted| {
                self.rates.swaps.record(accepted)
            });
    }
}

/// The size of local moves before tuning: about the best for a standard normal.
pub fn first_step<T: Real>(projection: Projection<T>, dim: usize) -> T {
    let dim = T::from_usize(dim);
    T::of(2.4)
        / if projection == Projection::Flat {
            math::sqrt(dim)
        } else {
            dim
        }
}
