//! A chain as its user sees it.

use super::machine::{Machine, Report};
use super::schedule::Move;
use super::table::Table;
use super::{Batch, Settings, Target};
use crate::numbers::memory::copy;
use crate::prior::{Domain, Prior};
use crate::{Error, Point, Real, math};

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

/// A Markov chain whose points are `P`, such as `[f64; 3]`.
///
/// Its draws depend only on the start, the settings and the densities that it is told.
pub struct Chain<'m, P: Point> {
    pub(super) machine: Machine<'m, P::Real>,
    /// The point that the user is shown.
    shown: P,
}

impl<'m, P: Point> Chain<'m, P> {
    /// A chain on all of space. `memory` holds at least [`memory_len`](super::memory_len) numbers.
    pub fn new(
        start: P,
        settings: Settings<P::Real>,
        memory: &'m mut [P::Real],
    ) -> Result<Self, Error> {
        let machine = Machine::new(start.as_ref(), &|_| Domain::real_line(), settings, memory)?;
        Ok(Self {
            machine,
            shown: start,
        })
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
        let machine = Machine::new(
            start.as_ref(),
            &|index| prior.domain(index),
            settings,
            memory,
        )?;
        Ok(Self {
            machine,
            shown: start,
        })
    }

    /// The next draw. The first call runs the whole warm-up.
    ///
    /// Fails only if the density at the start is not positive and finite.
    #[inline]
    pub fn draw(&mut self, target: &mut impl Target<P>) -> Result<Draw<'_, P>, Error> {
        while !self.machine.advance() {
            target.evaluate(&mut self.batch());
            self.tell()?;
        }
        Ok(self.last_draw())
    }

    /// The next task, in at most O([`BATCH`](super::BATCH) d²). Until it is told, a batch is asked for again.
    #[inline]
    pub fn ask(&mut self) -> Task<'_, P> {
        if self.machine.advance() {
            Task::Draw(self.last_draw())
        } else {
            Task::Evaluate(self.batch())
        }
    }

    /// Takes in the densities of the batch that was asked for, in at most O([`BATCH`](super::BATCH) d²).
    ///
    /// Fails if none was, or if the density at the start is not positive and finite.
    pub fn tell(&mut self) -> Result<(), Error> {
        self.machine.tell()
    }

    /// Moves the chain to where a kernel of your own has taken it, in O(d²).
    ///
    /// Call this straight after a draw, with the target's log density at `point`. The draws stay right
    /// if your kernel leaves the target invariant, and the choice to run it ignores where the chain is.
    pub fn move_to(&mut self, point: &P, ln_density: P::Real) -> Result<(), Error> {
        self.machine.move_to(point.as_ref(), ln_density)
    }

    /// Whether warm-up is over.
    pub fn is_warm(&self) -> bool {
        self.machine.is_warm()
    }

    /// What the chain has done so far.
    pub fn report(&self) -> Report<P::Real> {
        self.machine.report()
    }

    #[inline(always)]
    fn batch(&mut self) -> Batch<'_, P> {
        let Table {
            points, ln_density, ..
        } = &mut self.machine.space.table;
        Batch::new(
            points,
            self.machine.state.asked.into(),
            ln_density,
            &mut self.shown,
        )
    }

    #[inline(always)]
    fn last_draw(&mut self) -> Draw<'_, P> {
        let mut ln_density = Real::NAN;
        if let Some(site) = self.machine.space.ladder.site(0) {
            copy(self.shown.as_mut(), site.point);
            ln_density = *site.ln_density;
        }
        let step = self.machine.state.kernel.last;
        Draw {
            point: &self.shown,
            ln_density,
            kind: step.kind,
            accepted: step.accepted,
            ln_ratio: step.ln_ratio,
        }
    }
}
