//! Saving a chain between any two of its calls.

use super::Chain;
use super::chain::{Core, State};
use super::map::Map;
use super::space::Space;
use super::table::BATCH;
use crate::checkpoint::{Error, Reader, Restore, Save, Writer};
use crate::{Point, Real};

impl<P: Point> Save for Chain<'_, P> {
    fn save(&self, writer: &mut Writer<'_>) -> Result<(), Error> {
        let Core {
            settings,
            state,
            space,
            fit,
        } = &self.core;
        let Space {
            map,
            bounds,
            table,
            ladder,
            chosen,
        } = space;
        writer.value(&(P::Real::BITS, map.axes.len() as u64))?;
        writer.value(settings)?;
        writer.value(&(
            state,
            fit.progress,
            *chosen.height,
            *chosen.ln_density,
            *chosen.ln_weight,
        ))?;
        for Map {
            form,
            axes,
            factor,
            curves,
        } in [map, &fit.best]
        {
            writer.value(form)?;
            [axes.as_flattened(), factor, curves.as_flattened()]
                .iter()
                .try_for_each(|part| writer.numbers(part))?;
        }
        [
            &*fit.scratch,
            bounds.0.as_flattened(),
            ladder.rungs.as_flattened(),
            ladder.sites,
            chosen.point,
            chosen.sphere,
            table.sphere.as_flattened(),
            table.whitened.as_flattened(),
            table.features.as_flattened(),
            table.points.as_flattened(),
            table.height,
            table.ln_jacobian,
            table.ln_density,
            table.ln_chance,
        ]
        .iter()
        .try_for_each(|part| writer.numbers(part))
    }
}

impl<P: Point> Restore for Chain<'_, P> {
    fn restore(&mut self, reader: &mut Reader<'_>) -> Result<(), Error> {
        let Core {
            settings,
            state,
            space,
            fit,
        } = &mut self.core;
        let Space {
            map,
            bounds,
            table,
            ladder,
            chosen,
        } = space;
        reader.same(&P::Real::BITS, "precision")?;
        reader.same(&(map.axes.len() as u64), "number of parameters")?;
        reader.same(settings, "choice of settings")?;
        let saved: State<P::Real>;
        (
            saved,
            fit.progress,
            *chosen.height,
            *chosen.ln_density,
            *chosen.ln_weight,
        ) = reader.value()?;
        if usize::from(saved.asked) > BATCH {
            return Err(Error::Malformed);
        }
        *state = saved;
        for Map {
            form,
            axes,
            factor,
            curves,
        } in [map, &mut fit.best]
        {
            *form = reader.value()?;
            [axes.as_flattened_mut(), factor, curves.as_flattened_mut()]
                .iter_mut()
                .try_for_each(|part| reader.numbers(part))?;
        }
        [
            &mut *fit.scratch,
            bounds.0.as_flattened_mut(),
            ladder.rungs.as_flattened_mut(),
            ladder.sites,
            chosen.point,
            chosen.sphere,
            table.sphere.as_flattened_mut(),
            table.whitened.as_flattened_mut(),
            table.features.as_flattened_mut(),
            table.points.as_flattened_mut(),
            table.height,
            table.ln_jacobian,
            table.ln_density,
            table.ln_chance,
        ]
        .iter_mut()
        .try_for_each(|part| reader.numbers(part))
    }
}
