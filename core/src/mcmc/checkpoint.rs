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
    ($core:ident) => {
        (
            $core.state,
            $core.fit.progress,
            $core.fit.best.form,
            $core.space.map.form,
            *$core.space.chosen.height,
            *$core.space.chosen.ln_density,
            *$core.space.chosen.ln_weight,
        )
    };
}

/// What a chain holds in lent memory. `$flat` is `as_flattened` or `as_flattened_mut`.
macro_rules! slices {
    ($core:ident, $flat:ident) => {
        [
            $core.space.map.axes.$flat(),
            $core.space.map.factor,
            $core.space.map.curves.$flat(),
            $core.fit.best.axes.$flat(),
            $core.fit.best.factor,
            $core.fit.best.curves.$flat(),
            $core.fit.scratch,
            $core.space.bounds.0.$flat(),
            $core.space.ladder.rungs.$flat(),
            $core.space.ladder.sites,
            $core.space.chosen.point,
            $core.space.chosen.sphere,
            $core.space.table.sphere.$flat(),
            $core.space.table.whitened.$flat(),
            $core.space.table.features.$flat(),
            $core.space.table.points.$flat(),
            $core.space.table.height,
            $core.space.table.ln_jacobian,
            $core.space.table.ln_density,
            $core.space.table.ln_chance,
        ]
    };
}

impl<P: Point> Save for Chain<'_, P> {
    fn save(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        let core = &self.core;
        writer.value(&(P::Real::BITS, core.dim() as u64, core.settings))?;
        writer.value(&values!(core))?;
        slices!(core, as_flattened)
            .iter()
            .try_for_each(|slice| writer.numbers(slice))
    }
}

impl<P: Point> Restore for Chain<'_, P> {
    fn restore(&mut self, reader: &mut Reader<'_>) -> Result<(), Error> {
        let core = &mut self.core;
        reader.same(&P::Real::BITS, "precision")?;
        reader.same(&(core.dim() as u64), "number of parameters")?;
        reader.same(&core.settings, "choice of settings")?;
        values!(core) = reader.value()?;
        if usize::from(core.state.asked) > BATCH {
            return Err(Error::Malformed);
        }
        slices!(core, as_flattened_mut)
            .iter_mut()
            .try_for_each(|slice| reader.numbers(slice))
    }
}
