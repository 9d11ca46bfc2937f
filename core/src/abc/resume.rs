//! An ABC run in a checkpoint.

use super::ledger::{Ledger, Progress};
use super::outcome::Stop;
use super::proposal::COMPONENTS;
use super::round::Round;
use super::sampler::Abc;
use super::settings::MAX_PARTICLES;
use crate::checkpoint::{Error, Reader, Restore, Save, Writer};
use crate::prior::{Prior, RealOf};
use crate::{Point, Real};

/// A run that can be saved while workers still hold its round.
pub struct Snapshot<'a, 'm, P: Prior, S: Point> {
    /// The round of [`Task::Simulate`](super::Task::Simulate).
    pub round: &'a Round<'m, P, S>,
    /// The ledger that came with it.
    pub ledger: &'a Ledger<'m, RealOf<P>>,
}

impl<'m, P: Prior, S: Point> Abc<'m, P, S> {
    /// The round, for a worker in another process to restore the owner's into.
    pub fn round_mut(&mut self) -> &mut Round<'m, P, S> {
        &mut self.round
    }

    /// The run as it stands.
    pub fn snapshot(&self) -> Snapshot<'_, 'm, P, S> {
        Snapshot {
            round: &self.round,
            ledger: &self.ledger,
        }
    }
}

impl<T: Real> Ledger<'_, T> {
    /// The settings that a resumed run must share, as one value that can be compared.
    fn identity(&self) -> impl serde::Serialize + serde::de::DeserializeOwned + PartialEq {
        let settings = &self.settings;
        let classic = settings.classic.map(|classic| {
            let list = classic
                .tolerances
                .iter()
                .fold(crate::Key::new(0), |key, t| key.child(t.to_word()));
            (
                classic.kernel,
                classic.inflation,
                classic.quantile,
                classic.psis,
                list,
            )
        });
        let sizes = [
            settings.particles,
            self.table.layout.free,
            self.table.layout.summaries,
            self.table.capacity,
        ];
        (
            settings.seed,
            sizes,
            settings.floor,
            settings.min_acceptance,
            settings.distance,
            classic,
        )
    }
}

/// What a round holds by value, as a tuple to read or to assign to.
macro_rules! values {
    ($round:ident) => {
        (
            $round.cutoff,
            $round.proposal.gaussian_share,
            $round.proposal.inflation,
            $round.proposal.kernels.len,
            $round.proposal.gaussians.len,
            $round.metric.features,
            $round.metric.targets,
        )
    };
}

/// What a round holds in lent memory, borrowed by `slices, &` or by `slices_mut, &mut`.
macro_rules! slices {
    ($round:ident, $slices:ident, $($borrow:tt)+) => {
        $round.proposal.kernels.$slices().into_iter().chain([
            $($borrow)+ *$round.proposal.gaussians.components,
            $round.metric.gains,
            $round.metric.coefficients,
        ])
    };
}

/// A round by itself is all that a worker in another process needs. It must be restored into the
/// round of a run that was set up in the same way.
impl<T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T>> Save for Round<'_, P, S> {
    fn save(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        writer.value(&values!(self))?;
        slices!(self, slices, &).try_for_each(|slice| writer.numbers(slice))
    }
}

impl<T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T>> Restore for Round<'_, P, S> {
    fn restore(&mut self, reader: &mut Reader<'_>) -> Result<(), Error> {
        values!(self) = reader.value()?;
        if self.proposal.kernels.len > MAX_PARTICLES || self.proposal.gaussians.len > COMPONENTS {
            return Err(Error::Malformed);
        }
        slices!(self, slices_mut, &mut).try_for_each(|slice| reader.numbers(slice))
    }
}

impl<T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T>> Save
    for Snapshot<'_, '_, P, S>
{
    fn save(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        let Self { round, ledger } = self;
        writer.value(&T::BITS)?;
        writer.value(&ledger.identity())?;
        writer.value(&(ledger.settings.budget, ledger.progress))?;
        for pool in [&ledger.population, &ledger.incoming] {
            writer.value(&pool.len)?;
            writer.numbers(pool.weights())?;
            writer.numbers(pool.values())?;
        }
        writer.value(&[ledger.table.len, ledger.table.next])?;
        writer.numbers(ledger.table.used())?;
        round.save(writer)
    }
}

impl<T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T>> Save for Abc<'_, P, S> {
    fn save(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        self.snapshot().save(writer)
    }
}

/// The budget may be larger than the saved run's, and a run that had spent it then goes on.
impl<T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T>> Restore for Abc<'_, P, S> {
    fn restore(&mut self, reader: &mut Reader<'_>) -> Result<(), Error> {
        let ledger = &mut self.ledger;
        reader.same(&T::BITS, "precision")?;
        reader.same(&ledger.identity(), "settings")?;
        let (budget, mut progress): (u64, Progress<T>) = reader.value()?;
        if budget > ledger.settings.budget {
            return Err(Error::Different("budget"));
        }
        if budget < ledger.settings.budget && progress.stop == Some(Stop::Budget) {
            progress.stop = None;
        }
        ledger.progress = progress;
        for pool in [&mut ledger.population, &mut ledger.incoming] {
            pool.len = reader.value()?;
            if pool.len > ledger.settings.particles {
                return Err(Error::Malformed);
            }
            reader.numbers(pool.weights_mut())?;
            reader.numbers(pool.values_mut())?;
        }
        let table = &mut ledger.table;
        [table.len, table.next] = reader.value()?;
        if ![table.next, table.len, table.capacity].is_sorted() {
            return Err(Error::Malformed);
        }
        reader.numbers(table.used_mut())?;
        self.round.restore(reader)
    }
}
