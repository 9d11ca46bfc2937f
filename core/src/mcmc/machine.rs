//! A chain's phases: its start, learning the map, and taking steps.

use super::fit::Fit;
use super::kernel::{Kernel, first_step};
use super::ladder::Ladder;
use super::map::{Bounds, Map, Projection, Radial, Shape};
use super::schedule::Rate;
use super::site::Site;
use super::space::Space;
use super::table::{BATCH, Table, cell};
use super::{Method, Settings};
use crate::numbers::memory::{head_mut, take};
use crate::prior::Domain;
use crate::{Error, Key, Real, math};

/// How many numbers a chain needs: about `3 dim² + 150 dim` (`7.5 dim²` when that is more), and
/// `2 dim` more for each temperature.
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
pub struct State<T> {
    phase: Phase,
    /// The key of the latest batch. Each is made from the count, so they never cycle.
    key: Key,
    keys: u64,
    /// How many of the table's columns await their densities.
    pub asked: u8,
    pub kernel: Kernel<T>,
    warm_up_evaluations: u64,
    evaluations: u64,
}

/// All of a chain that does not depend on the type of its points, so that it is compiled once.
pub struct Machine<'m, T> {
    pub settings: Settings<T>,
    pub state: State<T>,
    pub space: Space<'m, T>,
    pub fit: Fit<'m, T>,
}

const OUT_OF_DOMAIN: Error = Error::Invalid {
    name: "the start",
    must_be: "finite and strictly within its bounds",
};
const NO_DENSITY: Error = Error::Invalid {
    name: "the density at the start",
    must_be: "positive and finite",
};

impl<'m, T: Real> Machine<'m, T> {
    pub fn new(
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
        let mut machine = Self {
            settings,
            state,
            space,
            fit: Fit::new(dim, memory),
        };
        machine.place(start, T::ZERO).ok_or(OUT_OF_DOMAIN)?;
        machine.space.table.set_point(0, start);
        *machine.space.table.ln_density = [T::NAN; BATCH];
        Ok(machine)
    }

    pub fn dim(&self) -> usize {
        self.space.map.axes.len()
    }

    pub fn is_warm(&self) -> bool {
        self.state.phase == Phase::Stepping && !self.state.kernel.schedule.is_tuning()
    }

    pub fn report(&self) -> Report<T> {
        let Self {
            state, space, fit, ..
        } = self;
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

    fn next_key(&mut self) -> Key {
        self.state.keys += 1;
        Key::new(self.settings.seed)
            .child(self.settings.chain.into())
            .child(self.state.keys)
    }

    /// Goes on until there is a draw, and returns true, or until a batch awaits its densities.
    #[inline]
    pub fn advance(&mut self) -> bool {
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

    pub fn tell(&mut self) -> Result<(), Error> {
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

    pub fn move_to(&mut self, point: &[T], ln_density: T) -> Result<(), Error> {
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
