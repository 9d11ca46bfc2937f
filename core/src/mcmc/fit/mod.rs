//! Learning the map of [`Method::Auto`](super::Method::Auto). No draws are stored.
//!
//! First the map seeks the mass. Then it takes on one [`Shape`] after another, each until it stops
//! improving, and ends with the first that fits. If none does, it starts again with the parameters in
//! another order, and keeps the best map that it has seen.

mod gradient;
mod probe;
mod review;
mod rows;
mod stage;

use gradient::Gradient;
use probe::Equations;
use review::Review;
use stage::{Aim, FAIR, GOOD, Grade, Stage};

use super::map::{Axis, Map, Projection, Shape};
use super::proposal::Proposal;
use super::space::Space;
use super::table::BATCH;
use crate::numbers::memory::take;
use crate::{Key, Real, linalg};

/// The [`Report::neck_misfit`](super::Report::neck_misfit) beyond which draws cannot be trusted.
pub const MAX_NECK_MISFIT: f64 = 0.1;
/// What a neck that has not been probed takes from a map's merit.
const NECK_CHARGE: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Progress<T> {
    stage: Stage<T>,
    /// The coordinate that is being probed, and the batches that it has had.
    probe: Option<(u32, u32)>,
    /// How many orders of the parameters have been given up.
    orders: u32,
    /// Of the best map so far.
    merit: T,
    /// Of the best map so far: about the variance of its log weights.
    pub misfit: T,
    /// Of the best map so far: see [`Stage::neck_misfit`].
    pub neck_misfit: T,
}

pub struct Fit<'m, T> {
    pub progress: Progress<T>,
    pub best: Map<'m, T>,
    /// Holds a [`Gradient`] or some [`Equations`].
    pub scratch: &'m mut [T],
}

impl<'m, T: Real> Fit<'m, T> {
    pub const fn len(dim: usize) -> usize {
        Map::<T>::len(dim) + Self::scratch_len(dim)
    }

    const fn scratch_len(dim: usize) -> usize {
        let (gradient, equations) = (Gradient::<T>::len(dim), Equations::<T>::len(dim));
        if gradient > equations {
            gradient
        } else {
            equations
        }
    }

    pub fn new(dim: usize, memory: &mut &'m mut [T]) -> Self {
        let progress = Progress {
            stage: Stage::new(Aim::Seek),
            probe: None,
            orders: 0,
            merit: -T::INFINITY,
            misfit: T::INFINITY,
            neck_misfit: T::ZERO,
        };
        Self {
            progress,
            best: Map::new(dim, Projection::Flat, memory),
            scratch: take(memory, Self::scratch_len(dim)),
        }
    }

    /// Centres the map on the chain's start.
    pub fn begin(&mut self, space: &mut Space<'_, T>, key: Key) -> Option<()> {
        let Space {
            map,
            bounds,
            ladder,
            ..
        } = space;
        let mut stream = key.stream(0);
        for (stored, &value) in map.axes.iter_mut().zip(&*ladder.site(0)?.point) {
            Axis::update(stored, |axis| {
                (axis.centre, _) = bounds.invert(axis.parameter, value, &mut stream);
                // Wide enough for the candidates to differ from a distant start.
                axis.width = (axis.centre.abs() * T::of(1e-3)).at_least(T::ONE);
            });
        }
        map.restart();
        self.best.copy_from(map);
        Some(())
    }

    /// Fills the table with the next points to learn from, and returns their number.
    pub fn propose(&self, space: &mut Space<'_, T>, key: Key) -> Option<usize> {
        // Once the mass is found, each batch holds the chain's own point. Where the map is too thin
        // that point has a high weight, and so stays until the map has come to cover it.
        let retains = self.progress.stage.aim != Aim::Seek && self.progress.probe.is_none();
        if retains {
            space.relocate(key)?;
        }
        let Space {
            map,
            bounds,
            table,
            ladder,
            ..
        } = space;
        let site = ladder.site(0)?;
        if let Some((coordinate, _)) = self.progress.probe {
            probe::lay_out(coordinate as usize, map, table, &mut key.stream(0));
            let projection = core::mem::replace(&mut map.form.projection, Projection::Flat);
            Proposal::Given.fill(probe::COLUMNS, key, map, bounds, site.point, table);
            map.form.projection = projection;
            return Some(probe::COLUMNS);
        }
        let proposal = if retains {
            Proposal::Retaining {
                sphere: site.sphere,
                height: *site.height,
            }
        } else {
            Proposal::Uniform
        };
        proposal.fill(BATCH, key, map, bounds, site.point, table);
        Some(BATCH)
    }

    /// Learns from the evaluated table, and returns whether the map is final.
    #[inline(never)]
    pub fn learn(&mut self, space: &mut Space<'_, T>) -> Option<bool> {
        let Space {
            map, table, ladder, ..
        } = space;
        let Progress { stage, probe, .. } = &mut self.progress;
        if let Some((coordinate, batches)) = *probe {
            let mut equations = Equations::new(coordinate as usize, self.scratch, batches == 0);
            let count = probe::batches(coordinate as usize);
            stage.neck_misfit += equations.add(map, table)? / T::from_usize(count as usize);
            *probe = Some((coordinate, batches + 1));
            if batches + 1 >= count {
                equations.apply(map);
                *probe = next_probe(map, coordinate);
            }
            return Some(false);
        }
        let review = Review::new(table, map.dim(), stage.aim == Aim::Seek);
        match &review {
            Some(review) => {
                ladder.site(0)?.adopt(table, review.chosen);
                let gain = T::ONE / T::from_usize(stage.caution() as usize);
                Gradient::new(map.axes.len(), self.scratch).step(
                    map,
                    table,
                    &review.push,
                    gain,
                    stage.aim,
                );
            }
            None => map.widen(T::of(0.8)),
        }
        // Some three evaluations for each number to learn.
        let round_len = (3 * map.factor.len() / BATCH).max(16) as u32
            * if map.form.shape == Shape::Curved {
                3
            } else {
                1
            };
        let Some(grade) = stage.record(review.as_ref(), round_len) else {
            return Some(false);
        };
        map.form.ln_determinant = linalg::ln_determinant(map.factor);

        let is_over = stage.ends_with(grade);
        if stage.aim == Aim::Necks && !is_over {
            (*probe, stage.neck_misfit) = (next_probe(map, 0), T::ZERO);
        } else if map.form.shape == Shape::Curved
            && !is_over
            && stage.rounds >= 2
            && map.prune(grade.misfit)
        {
            stage.stalls = 0;
        }
        // A tempered chain goes far beyond the mode that it learns, where warps would mislead.
        let richest = match map.axes.len() {
            _ if ladder.count() > 1 => Shape::Elliptical,
            1 => Shape::Skewed,
            _ => Shape::Curved,
        };
        Some(is_over && self.next_stage(map, grade, richest))
    }

    /// Weighs the map that a stage has left against the best so far. `has_necks` means unprobed ones.
    fn keep_if_best(
        &mut self,
        map: &Map<'_, T>,
        finished: &Stage<T>,
        grade: Grade<T>,
        has_necks: bool,
    ) {
        let (progress, neck_misfit) = (&mut self.progress, finished.neck_misfit);
        // A neck holds too little mass to show in the merit, so a map is charged for those that it
        // may have missed. One that has shown none can hide only as much as it fits badly.
        let roughness = grade.misfit.at_most(T::of(NECK_CHARGE));
        let charge = match finished.aim {
            Aim::Necks => neck_misfit.at_most(T::of(2.0 * MAX_NECK_MISFIT)),
            _ if has_necks => T::of(NECK_CHARGE),
            _ => roughness,
        };
        let merit = grade.merit - roughness - charge;
        if merit > progress.merit {
            (progress.merit, progress.misfit) = (merit, grade.misfit);
            self.best.copy_from(map);
            if finished.aim == Aim::Necks || grade.misfit < T::of(GOOD) {
                progress.neck_misfit = neck_misfit;
            }
        } else if progress.neck_misfit == T::ZERO && progress.misfit >= T::of(GOOD) {
            // A neck that defeated one map is still there when another rough one is kept.
            progress.neck_misfit = neck_misfit;
        }
    }

    /// Returns true, with the best map in place, if there is none.
    #[cold]
    #[inline(never)]
    fn next_stage(&mut self, map: &mut Map<'_, T>, grade: Grade<T>, richest: Shape) -> bool {
        let finished = core::mem::replace(&mut self.progress.stage, Stage::new(Aim::Shape));
        if finished.aim == Aim::Seek {
            return false;
        }
        let has_necks = finished.aim == Aim::Shape && map.link_to_necks();
        self.keep_if_best(map, &finished, grade, has_necks);
        let progress = &mut self.progress;
        if has_necks {
            (progress.stage, progress.probe) = (Stage::new(Aim::Necks), next_probe(map, 0));
            return false;
        }
        // The same faults make less misfit in fewer dimensions.
        let good = T::of(GOOD)
            * (map.dim() / T::of(8.0))
                .at_most(T::ONE)
                .at_least(T::of(0.4));
        if (progress.misfit >= good || progress.orders > 0) && map.form.shape < richest {
            map.enrich();
            return false;
        }
        // Links that fit only roughly may run the wrong way.
        let is_rough = progress.misfit >= good || progress.neck_misfit > T::of(MAX_NECK_MISFIT);
        let is_poor = progress.misfit >= T::of(FAIR);
        while map.form.shape == Shape::Curved
            && (is_poor || (is_rough && map.links() > 0))
            && progress.orders < 2
        {
            progress.orders += 1;
            if map.reorder(progress.orders == 2) {
                map.restart();
                progress.stage = Stage::new(Aim::Seek);
                return false;
            }
        }
        map.copy_from(&self.best);
        map.decouple(progress.misfit);
        map.fatten();
        if is_poor {
            map.loosen();
        }
        if map.form.shape < Shape::Curved && !is_poor {
            // It fits without them, so the necks were only heavy tails.
            progress.neck_misfit = T::ZERO;
        }
        true
    }
}

/// The first coordinate after `last` that has links, with no batches yet.
fn next_probe<T: Real>(map: &Map<'_, T>, last: u32) -> Option<(u32, u32)> {
    (last + 1..map.axes.len() as u32)
        .find(|&index| map.is_curved(index as usize))
        .map(|index| (index, 0))
}
