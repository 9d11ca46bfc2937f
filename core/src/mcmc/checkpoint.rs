//! Saving a chain between any two of its calls.
//!
//! Saving borrows a chain's parts and restoring borrows them mutably, so the two lists of those
//! parts are macros.

use super::Chain;
use super::table::BATCH;
use crate::checkpoint::{Error, Reader, Restore, Save, Writer};
use crate::{Point, Real};

/// What a chain holds by value, as a tuple to read or to assign to.
macro_rules! values {
    ($machine:ident) => {
        (
            $machine.state,
            $machine.fit.progress,
            $machine.fit.best.form,
            $machine.space.map.form,
            *$machine.space.chosen.height,
            *$machine.space.chosen.ln_density,
            *$machine.space.chosen.ln_weight,
        )
    };
}

/// What a chain holds in lent memory. `$flat` is `as_flattened` or `as_flattened_mut`.
macro_rules! slices {
    ($machine:ident, $flat:ident) => {
        [
            $machine.space.map.axes.$flat(),
            $machine.space.map.factor,
            $machine.space.map.curves.$flat(),
            $machine.fit.best.axes.$flat(),
            $machine.fit.best.factor,
            $machine.fit.best.curves.$flat(),
            $machine.fit.scratch,
            $machine.space.bounds.0.$flat(),
            $machine.space.ladder.rungs.$flat(),
            $machine.space.ladder.sites,
            $machine.space.chosen.point,
            $machine.space.chosen.sphere,
            $machine.space.table.sphere.$flat(),
            $machine.space.table.whitened.$flat(),
            $machine.space.table.features.$flat(),
            $machine.space.table.points.$flat(),
            $machine.space.table.height,
            $machine.space.table.ln_jacobian,
            $machine.space.table.ln_density,
            $machine.space.table.ln_chance,
        ]
    };
}

impl<P: Point> Save for Chain<'_, P> {
    fn save(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        let machine = &self.machine;
        writer.value(&(P::Real::BITS, machine.dim() as u64, machine.settings))?;
        writer.value(&values!(machine))?;
        slices!(machine, as_flattened)
            .iter()
            .try_for_each(|slice| writer.numbers(slice))
    }
}

impl<P: Point> Restore for Chain<'_, P> {
    fn restore(&mut self, reader: &mut Reader<'_>) -> Result<(), Error> {
        let machine = &mut self.machine;
        reader.same(&P::Real::BITS, "precision")?;
        reader.same(&(machine.dim() as u64), "number of parameters")?;
        reader.same(&machine.settings, "choice of settings")?;
        values!(machine) = reader.value()?;
        if usize::from(machine.state.asked) > BATCH {
            return Err(Error::Malformed);
        }
        slices!(machine, as_flattened_mut)
            .iter_mut()
            .try_for_each(|slice| reader.numbers(slice))
    }
}
