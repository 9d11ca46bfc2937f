//! Which of the map's terms are in use, and in what order it takes the parameters.

use super::curve::faint_link;
use super::{
    Axis, Form, LEAST_TAIL, Link, Map, Projection, Radial, Shape, Warp, is_linked, triangle_row,
};
use crate::numbers::memory::{head, head_mut};
use crate::{Real, linalg, math};

/// A link that moves a coordinate by less than this part of its spread is taken for noise.
const LEAST_LINK: f64 = 0.1;
/// A coordinate makes a neck if its typical feature changes another's log scale by this much.
const NECK_TILT: f64 = 0.3;
/// A warp with a larger tail than this belongs to a coordinate with heavy tails of its own.
const HEAVY_TAIL: f64 = 0.35;
/// A parameter with fewer links than this does not govern the others.
const HUB_LINKS: usize = 2;

impl<T: Real> Map<'_, T> {
    /// Starts again from a normal law with each axis's centre and width.
    pub fn restart(&mut self) {
        self.factor.fill(T::ZERO);
        self.curves.fill([T::ZERO; 2]);
        for (stored, row) in self.axes.iter_mut().zip(linalg::rows_mut(self.factor)) {
            Axis::update(stored, |axis| axis.warp = Warp::symmetric(LEAST_TAIL));
            if let Some(pivot) = row.last_mut() {
                *pivot = Axis::read(stored).width;
            }
        }
        self.form = Form {
            projection: Projection::Learnt(Radial::normal(self.dim())),
            shape: Shape::Elliptical,
            ln_determinant: linalg::ln_determinant(self.factor),
        };
    }

    /// Takes on the next shape. For curves, every pair gets a faint link.
    pub fn enrich(&mut self) {
        if self.form.shape < Shape::Skewed {
            self.form.shape = Shape::Skewed;
            return;
        }
        self.form.shape = Shape::Curved;
        let rows = linalg::rows(self.factor).zip(linalg::rows_mut(self.curves));
        for (index, (stored, (row, curve))) in self.axes.iter_mut().zip(rows).enumerate() {
            Axis::update(stored, |axis| {
                (axis.anchor, axis.width) = (axis.centre, math::sqrt(linalg::dot(row, row)));
            });
            head_mut(curve, index).fill(faint_link());
        }
    }

    /// Cuts the links that are only noise, which the tails would magnify. The noise grows with the
    /// misfit. Returns whether there were any.
    pub fn prune(&mut self, misfit: T) -> bool {
        let least = T::of(LEAST_LINK) * math::sqrt(misfit.at_most(T::ONE));
        let before = self.links();
        for (index, row) in linalg::rows_mut(self.curves).enumerate() {
            for (link, axis) in head_mut(row, index).iter_mut().zip(&*self.axes) {
                let (&mut [bend, tilt], width) = (&mut *link, Axis::read(axis).width);
                if (bend * width * width).abs().at_least((tilt * width).abs()) < least {
                    *link = [T::ZERO; 2];
                }
            }
        }
        self.links() < before
    }

    /// Cuts the factor's entries that are only noise, in the columns of heavy-tailed coordinates.
    /// Far out in one tail, they would carry the other coordinates away from their mass.
    pub fn decouple(&mut self, misfit: T) {
        // Some four times the jitter that learning leaves. Were all the entries this large, and
        // real, cutting them would about double the misfit.
        let noise =
            math::sqrt(misfit.at_most(T::ONE)) * T::of(1.5) / self.dim().at_least(T::of(5.0));
        for (row, curve) in linalg::rows_mut(self.factor).zip(linalg::rows(self.curves)) {
            let Some((pivot, entries)) = row.split_last_mut() else {
                break;
            };
            for ((entry, link), axis) in entries.iter_mut().zip(curve).zip(&*self.axes) {
                let is_heavy = Axis::read(axis).warp.tail > T::of(HEAVY_TAIL);
                // In the neck that a link makes, even a small entry counts.
                if is_heavy && !is_linked(link) && entry.abs() < noise * *pivot {
                    *entry = T::ZERO;
                }
            }
        }
    }

    /// Gives heavier tails to the coordinates that others are linked to. Those tails hold the necks.
    pub fn fatten(&mut self) {
        for index in 0..self.axes.len() {
            let is_followed = self.links_to(index).any(is_linked);
            if let Some(stored) = self.axes.get_mut(index).filter(|_| is_followed) {
                Axis::update(stored, |axis| {
                    axis.warp = axis.warp.nudged(T::ZERO, T::of(0.1), T::of(LEAST_TAIL));
                });
            }
        }
    }

    /// Widens the radius's law and takes away its lean towards the centre. A map that fits badly has
    /// settled on the bulk, and would hardly ever propose the arms that it cannot follow.
    pub fn loosen(&mut self) {
        if let Projection::Learnt(Radial { spread, warp }) = &mut self.form.projection {
            *spread *= T::of(1.3);
            warp.skew = warp.skew.at_least(T::ZERO);
        }
    }

    /// Each later coordinate's place for a link to this one.
    fn links_to(&self, index: usize) -> impl Iterator<Item = &Link<T>> {
        (index + 1..self.axes.len()).filter_map(move |later| self.links_of(later).get(index))
    }

    /// A coordinate's place for a link to each one before it.
    #[inline(always)]
    pub fn links_of(&self, index: usize) -> &[Link<T>] {
        head(triangle_row(self.curves, index), index)
    }

    /// How many pairs of coordinates are linked.
    pub fn links(&self) -> usize {
        (0..self.axes.len())
            .flat_map(|index| self.links_of(index))
            .filter(|link| is_linked(link))
            .count()
    }

    /// The strongest tilt by which a coordinate scales a later one.
    pub fn tilt_by(&self, index: usize) -> T {
        let stronger = |strongest: T, &[_, tilt]: &Link<T>| {
            if tilt.abs() > strongest.abs() {
                tilt
            } else {
                strongest
            }
        };
        self.links_to(index).fold(T::ZERO, stronger)
    }

    /// Returns whether some coordinate makes a neck, as in a funnel. Every later coordinate is then
    /// linked to it, since one that is hardly affected in the bulk may still be deep in the neck.
    pub fn link_to_necks(&mut self) -> bool {
        let mut has_necks = false;
        for (index, axis) in self.axes.iter().enumerate() {
            if (self.tilt_by(index) * Axis::read(axis).width).abs() > T::of(NECK_TILT) {
                has_necks = true;
                let links = linalg::rows_mut(self.curves)
                    .skip(index + 1)
                    .filter_map(|row| row.get_mut(index));
                links
                    .filter(|link| !is_linked(link))
                    .for_each(|link| *link = faint_link());
            }
        }
        has_necks
    }

    /// Whether a coordinate is linked to any before it.
    #[inline(always)]
    pub fn is_curved(&self, index: usize) -> bool {
        self.links_of(index).iter().any(is_linked)
    }

    /// Puts the parameters with many links first, and otherwise keeps the user's order or its
    /// reverse. Returns whether that is a change, after which the map must restart.
    pub fn reorder(&mut self, is_reversed: bool) -> bool {
        let dim = self.axes.len();
        let links = |map: &Self, index| {
            map.links_of(index)
                .iter()
                .chain(map.links_to(index))
                .filter(|link| is_linked(link))
                .count()
        };
        let least =
            ((0..dim).map(|index| links(self, index)).max().unwrap_or(0) / 2).max(HUB_LINKS);
        let rank = |map: &Self, index: usize, parameter: usize| {
            let place = if is_reversed {
                dim - parameter
            } else {
                parameter
            };
            if links(map, index) < least {
                dim + 1 + place
            } else {
                place
            }
        };
        // The anchors are about to be set afresh, so they can carry the ranks through the sort.
        for index in 0..dim {
            let Some(axis) = self.axes.get(index).map(Axis::read) else {
                break;
            };
            let anchor = T::from_usize(rank(self, index, axis.parameter));
            if let Some(stored) = self.axes.get_mut(index) {
                Axis::update(stored, |axis| axis.anchor = anchor);
            }
        }
        let precedes = |a: &[T; 6], b: &[T; 6]| Axis::read(a).anchor < Axis::read(b).anchor;
        let is_unchanged = self.axes.is_sorted_by(precedes);
        crate::sort::sort_by(self.axes, precedes);
        !is_unchanged
    }
}
