//! One chain, from its start through warm-up to its draws.

use super::fit::Fit;
use super::kernel::{Kernel, first_step};
use super::ladder::Ladder;
use super::map::{Bounds, Map, Projection, Radial, Shape};
use super::schedule::{Move, Rate};
use super::site::Site;
use super::space::Space;
use super::table::{BATCH, Table, cell};
use super::{Batch, Method, Settings, Target};
use crate::numbers::memory::{copy, head_mut, take};
use crate::prior::{Domain, Prior};
use crate::{Error, Key, Point, Real, math};

/// How many numbers a chain needs: about `3 dim² + 150 dim` (`7.5 dim²` when that is more), and `2 dim` more for each temperature.
pub const fn memory_len(dim: usize, temperatures: usize) -> usize {
    // No length depends on the precision.
    type T = f32;
    Table::<T>::len(dim)
        + Map::<T>::len(dim)
        + Fit::<T>::len(dim)
        + Bounds::<T>::len(dim)
        + Site::<T>::len(dim)
        + Ladder::<T>::len(dim, temperatures)
}

/// How much wider than the mode that it has learnt a tempered chain makes its map.
const TEMPERED_REACH: f64 = 8.0;

/// What a chain wants next.
pub enum Task<'a, P: Point> {
    /// Set the log density of each point, then call [`Chain::tell`].
    Evaluate(Batch<'a, P>),
    /// Take a draw. Warm-up gives none.
    Draw(Draw<'a, P>),
}

/// One draw, and the step that led to it.
#[derive(Debug)]
pub struct Draw<'a, P: Point> {
    /// The parameters.
    pub point: &'a P,
    /// The target's log density there.
    pub ln_density: P::Real,
    /// The kind of step.
    pub kind: Move,
    /// Whether the step was accepted. A tempered chain also moves by swaps.
    pub accepted: bool,
    ln_ratio: P::Real,
}

impl<P: Point> Draw<'_, P> {
    /// The probability that the step had of being accepted.
    pub fn acceptance(&self) -> P::Real {
        math::exp(self.ln_ratio.at_most(Real::ZERO))
    }
}

/// What a chain has done so far.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Report<T> {
    /// Evaluations of the density in warm-up.
    pub warm_up_evaluations: u64,
    /// Evaluations since.
    pub evaluations: u64,
    /// How much of the map is in use.
    pub shape: Shape,
    /// How badly the map fits the necks that warm-up found, as in a funnel: the divergence of its
    /// conditional laws, or 0 without necks. Beyond [`MAX_NECK_MISFIT`](super::MAX_NECK_MISFIT) the
    /// chain may never enter them, and yet look well mixed.
    pub neck_misfit: T,
    /// The standard deviation of a local move.
    pub step: T,
    /// Independent moves since warm-up. Their acceptance says how well the map fits.
    pub independent: Rate,
    /// Local moves since warm-up.
    pub local: Rate,
    /// Swaps between temperatures since warm-up.
    pub swaps: Rate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
enum Phase {
    Starting,
    Learning,
    Stepping,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct State<T> {
    phase: Phase,
    /// The key of the latest batch. Each is made from the count, so they never cycle.
    key: Key,
    keys: u64,
    /// How many of the table's columns await their densities.
    pub asked: u8,
    kernel: Kernel<T>,
    warm_up_evaluations: u64,
    evaluations: u64,
}

/// A Markov chain whose points are `P`, such as `[f64; 3]`.
///
/// Its draws depend only on the start, the settings and the densities that it is told.
pub struct Chain<'m, P: Point> {
    pub(super) core: Core<'m, P::Real>,
    /// The point that the user is shown.
    shown: P,
}

/// All of a chain that does not depend on the type of its points, so that it is compiled once.
pub(super) struct Core<'m, T> {
    pub settings: Settings<T>,
    pub state: State<T>,
    pub space: Space<'m, T>,
    pub fit: Fit<'m, T>,
}

impl<'m, P: Point> Chain<'m, P> {
    /// A chain on all of space. `memory` holds at least [`memory_len`] numbers.
    pub fn new(
        start: P,
        settings: Settings<P::Real>,
        memory: &'m mut [P::Real],
    ) -> Result<Self, Error> {
        let core = Core::new(start.as_ref(), &|_| Domain::real_line(), settings, memory)?;
        Ok(Self { core, shown: start })
    }

    /// A chain that keeps to the domains of a prior: bounded, positive, integer or fixed.
    ///
    /// The chain applies the transforms and their Jacobians itself. It does not add the prior's
    /// density, which is what [`Posterior`](super::Posterior) is for.
    pub fn within(
        prior: &impl Prior<Point = P>,
        start: P,
        settings: Settings<P::Real>,
        memory: &'m mut [P::Real],
    ) -> Result<Self, Error> {
        let core = Core::new(
            start.as_ref(),
            &|index| prior.domain(index),
            settings,
            memory,
        )?;
        Ok(Self { core, shown: start })
    }

    /// The next draw. The first call runs the whole warm-up.
    ///
    /// Fails only if the density at the start is not positive and finite.
    #[inline]
    pub fn draw(&mut self, target: &mut impl Target<P>) -> Result<Draw<'_, P>, Error> {
        while !self.core.advance() {
            target.evaluate(&mut self.batch());
            self.tell()?;
        }
        Ok(self.last_draw())
    }

    /// The next task, in at most O([`BATCH`] d²). Until it is told, a batch is asked for again.
    #[inline]
    pub fn ask(&mut self) -> Task<'_, P> {
        if self.core.advance() {
            Task::Draw(self.last_draw())
        } else {
            Task::Evaluate(self.batch())
        }
    }

    /// Takes in the densities of the batch that was asked for, in at most O([`BATCH`] d²).
    ///
    /// Fails if none was, or if the density at the start is not positive and finite.
    pub fn tell(&mut self) -> Result<(), Error> {
        self.core.tell()
    }

    /// Moves the chain to where a kernel of your own has taken it, in O(d²).
    ///
    /// Call this straight after a draw, with the target's log density at `point`. The draws stay right
    /// if your kernel leaves the target invariant, and the choice to run it ignores where the chain is.
    pub fn move_to(&mut self, point: &P, ln_density: P::Real) -> Result<(), Error> {
        self.core.move_to(point.as_ref(), ln_density)
    }

    /// Whether warm-up is over.
    pub fn is_warm(&self) -> bool {
        self.core.is_warm()
    }

    /// What the chain has done so far.
    pub fn report(&self) -> Report<P::Real> {
        let Core {
            state, space, fit, ..
        } = &self.core;
        let (shape, step) = state.kernel.shape_and_step(space);
        Report {
            warm_up_evaluations: state.warm_up_evaluations,
            evaluations: state.evaluations,
            shape,
            neck_misfit: fit.progress.neck_misfit,
            step,
            independent: state.kernel.rates.independent,
            local: state.kernel.rates.local,
            swaps: state.kernel.rates.swaps,
        }
    }

    #[inline(always)]
    fn batch(&mut self) -> Batch<'_, P> {
        let Table {
            points, ln_density, ..
        } = &mut self.core.space.table;
        Batch::new(
            points,
            self.core.state.asked.into(),
            ln_density,
            &mut self.shown,
        )
    }

    #[inline(always)]
    fn last_draw(&mut self) -> Draw<'_, P> {
        let mut ln_density = Real::NAN;
        if let Some(site) = self.core.space.ladder.site(0) {
            copy(self.shown.as_mut(), site.point);
            ln_density = *site.ln_density;
        }
        let step = self.core.state.kernel.last;
        Draw {
            point: &self.shown,
            ln_density,
            kind: step.kind,
            accepted: step.accepted,
            ln_ratio: step.ln_ratio,
        }
    }
}

const OUT_OF_DOMAIN: Error = Error::Invalid {
    name: "the start",
    must_be: "finite and strictly within its bounds",
};
const NO_DENSITY: Error = Error::Invalid {
    name: "the density at the start",
    must_be: "positive and finite",
};

impl<'m, T: Real> Core<'m, T> {
    fn new(
        start: &[T],
        domain: &dyn Fn(usize) -> Domain<T>,
        settings: Settings<T>,
        memory: &'m mut [T],
    ) -> Result<Self, Error> {
        let (dim, rungs) = (start.len(), settings.temperatures as usize);
        settings.check(dim)?;
        let (given, needed) = (memory.len(), memory_len(dim, rungs));
        let too_short = Error::Memory { given, needed };
        if given < needed {
            return Err(too_short);
        }
        let memory = &mut head_mut(memory, needed);
        memory.fill(T::ZERO);
        let size = T::from_usize(dim);
        let projection = match settings.method {
            Method::Auto => Projection::Learnt(Radial::normal(size)),
            Method::Smtm => Projection::Plain {
                radius: settings.radius.unwrap_or(math::sqrt(size)),
            },
            Method::Mtm | Method::Rwm => Projection::Flat,
        };
        let space = Space {
            table: Table::new(dim, memory).ok_or(too_short)?,
            map: Map::new(dim, projection, memory),
            bounds: Bounds::new(dim, domain, memory)?,
            ladder: Ladder::new(
                dim,
                rungs,
                settings.step.unwrap_or(first_step(projection, dim)),
                memory,
            ),
            chosen: Site::new(take(memory, Site::<T>::len(dim))).ok_or(too_short)?,
        };
        let state = State {
            phase: Phase::Starting,
            key: Key::new(0),
            keys: 0,
            asked: 1,
            kernel: Kernel::new(&settings, dim, 0),
            warm_up_evaluations: 0,
            evaluations: 0,
        };
        let mut core = Self {
            settings,
            state,
            space,
            fit: Fit::new(dim, memory),
        };
        core.place(start, T::ZERO).ok_or(OUT_OF_DOMAIN)?;
        core.space.table.set_point(0, start);
        *core.space.table.ln_density = [T::NAN; BATCH];
        Ok(core)
    }

    pub fn dim(&self) -> usize {
        self.space.map.axes.len()
    }

    fn is_warm(&self) -> bool {
        self.state.phase == Phase::Stepping && !self.state.kernel.schedule.is_tuning()
    }

    fn next_key(&mut self) -> Key {
        self.state.keys += 1;
        Key::new(self.settings.seed)
            .child(self.settings.chain.into())
            .child(self.state.keys)
    }

    /// Goes on until there is a draw, and returns true, or until a batch awaits its densities.
    #[inline]
    fn advance(&mut self) -> bool {
        if self.state.asked > 0 {
            return false;
        }
        let State { kernel, key, .. } = &mut self.state;
        while kernel.has_candidates() {
            match kernel.judge(&mut self.space, &self.settings, *key) {
                Some(true) => return true,
                Some(false) => {}
                None => break,
            }
        }
        self.propose();
        false
    }

    fn propose(&mut self) {
        let key = self.next_key();
        let Self {
            settings,
            state,
            space,
            fit,
        } = self;
        let columns = if state.phase == Phase::Stepping {
            state.kernel.propose(space, settings, key)
        } else {
            fit.propose(space, key)
        };
        (state.key, state.asked) = (key, columns.unwrap_or(1) as u8);
    }

    fn tell(&mut self) -> Result<(), Error> {
        if self.state.asked == 0 {
            return Err(Error::OutOfOrder);
        }
        let is_warm = self.is_warm();
        match self.state.phase {
            Phase::Starting => self.start().ok_or(NO_DENSITY)?,
            Phase::Learning => self.learn().ok_or(Error::OutOfOrder)?,
            Phase::Stepping => {}
        }
        let State {
            asked,
            evaluations,
            warm_up_evaluations,
            ..
        } = &mut self.state;
        *if is_warm {
            evaluations
        } else {
            warm_up_evaluations
        } += u64::from(core::mem::take(asked));
        Ok(())
    }

    fn start(&mut self) -> Option<()> {
        let ln_density = Some(cell(self.space.table.ln_density, 0)).filter(|x| x.is_finite())?;
        let site = self.space.ladder.site(0)?;
        *site.ln_density = ln_density;
        *site.ln_weight += ln_density;
        if self.settings.method == Method::Auto {
            let key = self.next_key();
            self.fit.begin(&mut self.space, key)?;
            self.state.phase = Phase::Learning;
        } else {
            self.start_stepping(false);
        }
        Some(())
    }

    fn learn(&mut self) -> Option<()> {
        if self.fit.learn(&mut self.space)? {
            let is_tempered = self.settings.temperatures > 1;
            if is_tempered {
                self.space.map.widen(T::of(TEMPERED_REACH));
            }
            let key = self.next_key();
            self.space.relocate(key)?;
            self.start_stepping(!is_tempered && self.fit.progress.misfit < T::of(0.25));
        }
        Some(())
    }

    /// A map that fits needs no time to forget the start, and makes little use of local moves.
    fn start_stepping(&mut self, map_fits: bool) {
        let dim = self.dim() as u32;
        let tuning = self
            .settings
            .tuning
            .unwrap_or(if map_fits { 256 } else { 1000 + 100 * dim });
        self.space.ladder.fill();
        self.state.kernel = Kernel::new(&self.settings, dim as usize, tuning);
        self.state.phase = Phase::Stepping;
    }

    fn move_to(&mut self, point: &[T], ln_density: T) -> Result<(), Error> {
        if !(self.is_warm() && self.state.kernel.is_between_steps()) {
            return Err(Error::OutOfOrder);
        }
        let placed = if point.len() == self.dim() {
            self.place(point, ln_density)
        } else {
            None
        };
        placed.ok_or(Error::Invalid {
            name: "the new point",
            must_be: "within its bounds, with a finite log density",
        })
    }

    fn place(&mut self, point: &[T], ln_density: T) -> Option<()> {
        let key = self.next_key();
        self.space.place(point, ln_density, key)
    }
}
