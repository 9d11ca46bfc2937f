//! The map from the sphere to the user's space.
//!
//! 1. The [`Projection`] gives a point u with a spherical law.
//! 2. A [`flare`] and a [`Warp`] for each coordinate give e.
//! 3. A [`Curve`] for each gives `y = mean + sd e`, from the *features* of earlier coordinates: each
//!    one's x less an anchor, clipped.
//! 4. `x = centre + factor y`, with a lower-triangular factor.
//! 5. The [`Bounds`] take x into the parameters' domains.
//!
//! Layers 2 to 4 are triangular, so the Jacobian is a product and the inverse a substitution.

mod axis;
mod bounds;
mod curve;
pub mod flare;
mod projection;
mod structure;
mod warp;

pub use axis::{Axis, LEAST_TAIL};
pub use bounds::Bounds;
pub use curve::{Curve, Link, is_linked};
pub use projection::{Projection, Radial};
pub use warp::Warp;

use super::site::Site;
use super::table::{Row, Table, column_group, load, norm_squared, records, store};
use crate::numbers::memory::{copy, take};
use crate::{Lanes, Real, Stream, linalg, math};

/// How much of the map is in use. Each shape includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub enum Shape {
    /// The projection alone.
    Standard,
    /// A centre, a linear shape and a law for the radius.
    Elliptical,
    /// Skew and tails for each coordinate.
    Skewed,
    /// Locations and scales that depend on earlier coordinates.
    Curved,
}

/// The part of a map whose size does not depend on the dimension.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Form<T> {
    pub projection: Projection<T>,
    pub shape: Shape,
    /// Of the factor.
    pub ln_determinant: T,
}

pub struct Map<'m, T> {
    pub form: Form<T>,
    pub axes: &'m mut [[T; 6]],
    pub factor: &'m mut [T],
    /// A triangle, with a row for each [`Curve`].
    pub curves: &'m mut [Link<T>],
}

impl<'m, T: Real> Map<'m, T> {
    pub const fn len(dim: usize) -> usize {
        6 * dim + 3 * linalg::triangle_len(dim)
    }

    /// The projection alone, in zeroed memory. [`Map::restart`] brings in the other layers.
    pub fn new(dim: usize, projection: Projection<T>, memory: &mut &'m mut [T]) -> Self {
        let axes = records(memory, dim);
        for (parameter, stored) in axes.iter_mut().enumerate() {
            Axis::update(stored, |axis| axis.parameter = parameter);
        }
        let triangle = linalg::triangle_len(dim);
        Self {
            form: Form {
                projection,
                shape: Shape::Standard,
                ln_determinant: T::ZERO,
            },
            axes,
            factor: take(memory, triangle),
            curves: records(memory, triangle),
        }
    }

    #[inline(always)]
    pub fn dim(&self) -> T {
        T::from_usize(self.axes.len())
    }

    /// Scales the map about its centre.
    pub fn widen(&mut self, by: T) {
        linalg::scale(self.factor, by);
        self.form.ln_determinant += self.dim() * math::ln(by);
    }

    pub fn copy_from(&mut self, other: &Map<'_, T>) {
        self.form = other.form;
        copy(self.axes, other.axes);
        copy(self.factor, other.factor);
        copy(self.curves, other.curves);
    }

    /// Takes a group of the table's sphere points to the user's space, in O(d²).
    #[inline(always)]
    pub fn apply<const L: usize>(
        &self,
        bounds: &Bounds<'_, T>,
        table: &mut Table<'_, T>,
        group: usize,
    ) {
        let Form {
            projection,
            shape,
            ln_determinant,
        } = self.form;
        let square = norm_squared::<T, L>(table.sphere, group);
        let [gain, mut ln_jacobian] =
            projection.leave(self.dim(), square, load(table.height, group));
        for (index, (axis, sphere)) in self.axes.iter().zip(&*table.sphere).enumerate() {
            let axis = Axis::read(axis);
            let mut value = load(sphere, group) * gain;
            if shape >= Shape::Skewed {
                let [flared, slope] = flare::apply(value);
                let warped = axis.warp.apply(flared);
                value = warped.value;
                ln_jacobian += (slope * warped.slope).ln();
            }
            if shape >= Shape::Elliptical {
                let (linear, pivot) =
                    self.linear(index, &axis, column_group(table.whitened, group));
                if shape == Shape::Curved {
                    let curve = self.curve(
                        index,
                        &axis,
                        column_group(table.features, group),
                        linear,
                        pivot,
                    );
                    value = curve.mean + curve.sd * value;
                    ln_jacobian += curve.sd.ln();
                }
                store_in(table.whitened, index, group, value);
                value = linear + value * pivot;
            }
            if shape == Shape::Curved {
                store_in(
                    table.features,
                    index,
                    group,
                    value.map(
                        #[inline(always)]
                        |x| axis.feature(x),
                    ),
                );
            }
            store_in(table.points, axis.parameter, group, value);
        }
        ln_jacobian += bounds.apply(table.points, group) + ln_determinant;
        store(table.ln_jacobian, group, ln_jacobian);
    }

    /// Where the earlier coordinates put this one through the factor, and its diagonal entry.
    #[inline(always)]
    pub fn linear<const L: usize>(
        &self,
        index: usize,
        axis: &Axis<T>,
        whitened: impl Iterator<Item = Lanes<T, L>>,
    ) -> (Lanes<T, L>, T) {
        let (&pivot, row) = triangle_row(self.factor, index)
            .split_last()
            .unwrap_or((&T::NAN, &[]));
        let mut sum = Lanes::ZERO;
        for (&entry, whitened) in row.iter().zip(whitened) {
            sum += whitened * entry;
        }
        (sum + axis.centre, pivot)
    }

    /// One coordinate's curve, given what [`Map::linear`] has returned.
    #[inline(always)]
    pub fn curve<const L: usize>(
        &self,
        index: usize,
        axis: &Axis<T>,
        features: impl Iterator<Item = Lanes<T, L>>,
        linear: Lanes<T, L>,
        pivot: T,
    ) -> Curve<T, L> {
        Curve::new(
            triangle_row(self.curves, index),
            features,
            (linear - axis.anchor) * (T::ONE / pivot),
        )
    }

    /// Finds the sphere point and the weight of a site from its point and density, in O(d²).
    /// The weight is not finite if the point is out of reach. `features` is scratch space.
    pub fn locate(
        &self,
        bounds: &Bounds<'_, T>,
        site: &mut Site<'_, T>,
        features: &mut [T],
        stream: &mut Stream,
    ) {
        let Form {
            projection,
            shape,
            ln_determinant,
        } = self.form;
        let mut ln_jacobian = ln_determinant;
        for ((axis, value), feature) in self.axes.iter().zip(&mut *site.sphere).zip(&mut *features)
        {
            let axis = Axis::read(axis);
            let given = site.point.get(axis.parameter).copied().unwrap_or(T::NAN);
            let (free, ln_slope) = bounds.invert(axis.parameter, given, stream);
            (*value, *feature) = (free - axis.centre, axis.feature(free));
            ln_jacobian += ln_slope;
        }
        if shape >= Shape::Elliptical {
            linalg::solve(self.factor, site.sphere);
        }
        // From the last coordinate back, so that each still sees the whitened ones before it.
        let mut rest = &mut *site.sphere;
        for axis in self.axes.iter().rev() {
            let Some(value) = rest.split_off_last_mut() else {
                break;
            };
            if shape == Shape::Curved {
                let (index, axis) = (rest.len(), Axis::read(axis));
                let (linear, pivot) = self.linear(index, &axis, rest.iter().map(|&y| Lanes([y])));
                let curve = self.curve(
                    index,
                    &axis,
                    features.iter().map(|&f| Lanes([f])),
                    linear,
                    pivot,
                );
                *value = (*value - curve.mean.get(0)) / curve.sd.get(0);
                ln_jacobian += math::ln(curve.sd.get(0));
            }
            if shape >= Shape::Skewed {
                let (flared, ln_slope) = Axis::read(axis).warp.invert(*value);
                let (input, slope) = flare::invert(flared);
                *value = input;
                ln_jacobian += ln_slope + math::ln(slope);
            }
        }
        let mut square = linalg::dot(site.sphere, site.sphere);
        if let (Projection::Learnt(_), [first, ..]) = (projection, &mut *site.sphere)
            && square < T::MIN_POSITIVE
        {
            // The centre itself has no direction.
            *first = T::EPSILON;
            square = T::EPSILON * T::EPSILON;
        }
        let [factor, height, ln_radial] = projection.enter(self.dim(), square);
        linalg::scale(site.sphere, factor);
        *site.height = height;
        *site.ln_weight = if square.is_finite() {
            *site.ln_density + ln_jacobian + ln_radial
        } else {
            T::NAN
        };
    }
}

/// Row `index` of a triangle, diagonal included.
#[inline(always)]
fn triangle_row<T>(triangle: &[T], index: usize) -> &[T] {
    triangle
        .get(linalg::triangle_len(index)..linalg::triangle_len(index + 1))
        .unwrap_or_default()
}

#[inline(always)]
fn store_in<T: Real, const L: usize>(
    rows: &mut [Row<T>],
    index: usize,
    group: usize,
    lanes: Lanes<T, L>,
) {
    if let Some(row) = rows.get_mut(index) {
        store(row, group, lanes);
    }
}
