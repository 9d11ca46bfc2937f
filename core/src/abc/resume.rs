//! An ABC run in a checkpoint.

use super::ledger::{Ledger, Progress};
use super::outcome::Stop;
use super::round::Round;
use super::sampler::Abc;
use crate::checkpoint::{Error, Reader, Restore, Save, Writer};
use crate::numbers::memory::head_mut;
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

impl<T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T>> Save
    for Snapshot<'_, '_, P, S>
{
    fn save(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        let Self { round, ledger } = self;
        let (proposal, table) = (&round.proposal, &ledger.table);
        writer.value(&T::BITS)?;
        writer.value(&ledger.identity())?;
        writer.value(&(ledger.settings.budget, ledger.progress))?;
        writer.value(&(round.cutoff, proposal.gaussian_share, proposal.inflation))?;
        writer.value(&[
            proposal.kernels.len,
            proposal.gaussians.len,
            table.len,
            table.next,
        ])?;
        for pool in [&ledger.population, &ledger.incoming] {
            writer.value(&pool.len)?;
            writer.numbers(pool.weights())?;
            writer.numbers(pool.values())?;
        }
        let others = [
            &*proposal.gaussians.components,
            round.metric.gains,
            table.used(),
        ];
        proposal
            .kernels
            .slices()
            .into_iter()
            .chain(others)
            .try_for_each(|slice| writer.numbers(slice))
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
        let Self { round, ledger } = self;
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
        let (proposal, table) = (&mut round.proposal, &mut ledger.table);
        (round.cutoff, proposal.gaussian_share, proposal.inflation) = reader.value()?;
        [
            proposal.kernels.len,
            proposal.gaussians.len,
            table.len,
            table.next,
        ] = reader.value()?;
        let particles = ledger.settings.particles;
        let fits = proposal.kernels.len <= particles.max(super::proposal::CENTRES)
            && proposal.gaussians.len <= super::proposal::COMPONENTS
            && [table.next, table.len, table.capacity].is_sorted();
        for pool in [&mut ledger.population, &mut ledger.incoming] {
            pool.len = reader.value()?;
            if !fits || pool.len > particles {
                return Err(Error::Malformed);
            }
            reader.numbers(pool.weights_mut())?;
            reader.numbers(pool.values_mut())?;
        }
        let used = table.used().len();
        let others = [
            &mut *proposal.gaussians.components,
            round.metric.gains,
            head_mut(table.values, used),
        ];
        proposal
            .kernels
            .slices_mut()
            .into_iter()
            .chain(others)
            .try_for_each(|slice| reader.numbers(slice))
    }
}
