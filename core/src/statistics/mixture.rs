//! Gaussian mixtures, and their fit by expectation-maximisation.

use core::f64::consts::LOG2_E;

use crate::linalg::{self, triangle_len};
use crate::math::{ln, sqrt};
use crate::numbers::lanes::load_weighted;
use crate::numbers::memory::{copy, head, head_mut, row_mut, rows, rows_mut, take};
use crate::{LANES, Lanes, Real, Stream, simd};

/// The most components that a mixture can have.
pub(crate) const MAX_COMPONENTS: usize = 64;

/// A point's smaller shares in a component are ignored, which skips most of the M step.
const NEGLIGIBLE_SHARE: f64 = 1e-3;

/// One Gaussian of a [`Mixture`].
#[derive(Clone, Copy)]
pub(crate) struct Component<'a, T> {
    pub weight: T,
    /// `ln(weight / det L)`.
    pub ln_peak: T,
    pub mean: &'a [T],
    pub factor: &'a [T],
}

impl<'a, T: Real> Component<'a, T> {
    #[inline(always)]
    fn new(row: &'a [T], dim: usize) -> Option<Self> {
        let (&[weight, ln_peak], rest) = row.split_first_chunk()?;
        let (mean, factor) = rest.split_at_checked(dim)?;
        Some(Self {
            weight,
            ln_peak,
            mean,
            factor,
        })
    }

    /// Puts `L⁻¹ (point - mean)` in `white`, and returns its squared length. Shorter points give
    /// the same for the marginal law of the leading coordinates.
    #[inline(always)]
    pub fn whiten<const L: usize>(
        &self,
        points: &[Lanes<T, L>],
        white: &mut [Lanes<T, L>],
    ) -> Lanes<T, L> {
        let white = head_mut(white, points.len());
        for ((white, &point), &mean) in white.iter_mut().zip(points).zip(self.mean) {
            *white = point - mean;
        }
        linalg::solve(self.factor, white);
        let mut square = Lanes::ZERO;
        for &white in &*white {
            square += white * white;
        }
        square
    }
}

/// The parts of a component's row, to change. In an EM step's sums, the second is a sum of squared
/// weights and the last a covariance.
pub(crate) fn parts<T>(row: &mut [T], dim: usize) -> Option<(&mut T, &mut T, &mut [T], &mut [T])> {
    let ([weight, ln_peak], rest) = row.split_first_chunk_mut()?;
    let (mean, factor) = rest.split_at_mut_checked(dim)?;
    Some((weight, ln_peak, mean, factor))
}

/// A weighted sum of Gaussians. Densities leave out the factor `(2π)^(-d/2)`.
pub(crate) struct Mixture<'m, T> {
    pub dim: usize,
    pub len: usize,
    pub components: &'m mut [T],
}

/// How an M step steadies the covariance of a component with few points.
#[derive(Clone, Copy)]
pub(crate) enum Shrinkage<T> {
    /// Toward the average over components.
    Pooled,
    /// The coordinates from this one on, given those before it, toward independence, as hard as
    /// this many points for each of them would.
    Conditional(usize, T),
}

/// Scratch space for an EM step.
pub(crate) struct Workspace<'a, T> {
    /// Room for one more component than the mixture has.
    pub sums: &'a mut [T],
    pub points: &'a mut [Lanes<T, LANES>],
    pub white: &'a mut [Lanes<T, LANES>],
}

impl<'m, T: Real> Mixture<'m, T> {
    pub const fn memory_len(components: usize, dim: usize) -> usize {
        components * (2 + dim + triangle_len(dim))
    }

    pub fn new(capacity: usize, dim: usize, memory: &mut &'m mut [T]) -> Self {
        Self {
            dim,
            len: 0,
            components: take(memory, Self::memory_len(capacity, dim)),
        }
    }

    #[inline(always)]
    fn width(&self) -> usize {
        Self::memory_len(1, self.dim)
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = Component<'_, T>> + Clone {
        let used = head(self.components, self.len * self.width());
        rows(used, self.width()).filter_map(|row| Component::new(row, self.dim))
    }

    /// Adds a component, if there is room, and lets `shape` set its mean and factor.
    pub fn push(&mut self, weight: T, shape: impl FnOnce(&mut [T], &mut [T])) {
        let width = self.width();
        if let Some((own_weight, ln_peak, mean, factor)) =
            parts(row_mut(self.components, width, self.len), self.dim)
        {
            shape(mean, factor);
            (*own_weight, *ln_peak) = (weight, ln(weight) - linalg::ln_determinant(factor));
            self.len += 1;
        }
    }

    /// Becomes `other`, or with fewer dimensions the law of its first coordinates, whose factors are
    /// the leading blocks of the whole ones.
    pub fn copy_from(&mut self, other: &Mixture<'_, T>) {
        self.len = 0;
        for component in other.iter() {
            self.push(component.weight, |mean, factor| {
                copy(mean, component.mean);
                copy(factor, component.factor);
            });
        }
    }

    /// Sets each weight to `weight(component)`, scaled to sum to 1.
    pub fn reweigh(&mut self, weight: impl Fn(Component<'_, T>) -> T) {
        let total: T = self.iter().map(&weight).sum();
        let width = self.width();
        for row in rows_mut(self.components, width).take(self.len) {
            let share = Component::new(row, self.dim).map_or(T::ZERO, &weight) / total;
            if let Some((weight, ln_peak, _, factor)) = parts(row, self.dim) {
                (*weight, *ln_peak) = (share, ln(share) - linalg::ln_determinant(factor));
            }
        }
    }

    /// Splits the heaviest component in two, a small random step to either side of its mean.
    pub fn split_heaviest(&mut self, rng: &mut Stream) -> Option<()> {
        let (dim, width) = (self.dim, self.width());
        let heavier =
            |best: (usize, T), next: (usize, T)| if next.1 > best.1 { next } else { best };
        let (heaviest, _) = self.iter().map(|c| c.weight).enumerate().reduce(heavier)?;
        let (used, free) = self.components.split_at_mut_checked(self.len * width)?;
        let (old, new) = (row_mut(used, width, heaviest), free.get_mut(..width)?);
        let (weight, ln_peak, ..) = parts(old, dim)?;
        (*weight, *ln_peak) = (
            *weight * T::of(0.5),
            *ln_peak - T::of(core::f64::consts::LN_2),
        );
        copy(new, old);
        let ((.., old_mean, factor), (.., new_mean, _)) = (parts(old, dim)?, parts(new, dim)?);
        let size = T::of(0.5) / sqrt(T::from_usize(dim));
        new_mean.fill_with(|| rng.normal(T::ZERO, size));
        linalg::multiply(factor, new_mean);
        for (old, new) in old_mean.iter_mut().zip(new_mean) {
            (*old, *new) = (*old - *new, *old + *new);
        }
        self.len += 1;
        Some(())
    }

    /// The log density with every covariance multiplied by `inflation`, in O(K d²).
    pub fn ln_density<const L: usize>(
        &self,
        inflation: T,
        points: &[Lanes<T, L>],
        white: &mut [Lanes<T, L>],
    ) -> Lanes<T, L> {
        simd::run(
            #[inline(always)]
            || {
                let mut sum = LnSum::default();
                for component in self.iter() {
                    sum.add(
                        component.whiten(points, white) * (T::of(-0.5) / inflation)
                            + component.ln_peak,
                    );
                }
                sum.ln() - T::of(0.5) * T::from_usize(self.dim) * ln(inflation)
            },
        )
    }

    /// In each lane whose `pick` is below 1, turns standard `normals` into a draw in `points`, with
    /// every covariance multiplied by `inflation`.
    pub fn draw<const L: usize>(
        &self,
        inflation: T,
        picks: Lanes<T, L>,
        normals: &[Lanes<T, L>],
        points: &mut [Lanes<T, L>],
    ) {
        simd::run(
            #[inline(always)]
            || {
                let (mut start, stretch) = (T::ZERO, sqrt(inflation));
                for component in self.iter() {
                    let end = start + component.weight;
                    let chosen = picks.map(|pick| {
                        if (start <= pick) & (pick < end) {
                            T::ONE
                        } else {
                            T::ZERO
                        }
                    });
                    start = end;
                    if !Lanes::ZERO.any_below(chosen) {
                        continue;
                    }
                    for ((point, &mean), row) in points
                        .iter_mut()
                        .zip(component.mean)
                        .zip(linalg::rows(component.factor))
                    {
                        let mut step = Lanes::ZERO;
                        for (&normal, &entry) in normals.iter().zip(row) {
                            step += normal * entry;
                        }
                        *point = chosen.select(step * stretch + mean, *point);
                    }
                }
            },
        );
    }

    /// One EM step over `(weight, point)` pairs, in O(n K d²). Components left with an effective
    /// count under `fewest` are dropped, which may leave none.
    pub fn em_step<'a>(
        &mut self,
        points: impl Iterator<Item = (T, &'a [T])>,
        shrinkage: Shrinkage<T>,
        fewest: T,
        workspace: &mut Workspace<'_, T>,
    ) {
        head_mut(workspace.sums, (self.len + 1) * self.width()).fill(T::ZERO);
        let mut points = points.peekable();
        while points.peek().is_some() {
            let mut group = [(T::ZERO, [].as_slice()); LANES];
            for (slot, point) in group.iter_mut().zip(&mut points) {
                *slot = point;
            }
            self.accumulate(&group, workspace);
        }
        self.maximise(shrinkage, fewest, workspace.sums);
    }

    /// Adds some points to each component's sums. The moments are about the old mean, which keeps
    /// their digits when a component is narrow and far from the origin.
    fn accumulate(
        &self,
        group: &[(T, &[T]); LANES],
        workspace: &mut Workspace<'_, T>,
    ) -> Option<()> {
        let (dim, width) = (self.dim, self.width());
        let (sums, spare) = workspace.sums.split_at_mut_checked(self.len * width)?;
        let (points, offset) = (head_mut(workspace.points, dim), head_mut(spare, dim));
        let white = &mut *workspace.white;
        simd::run(
            #[inline(always)]
            || {
                let own_weights = load_weighted(points, &mut group.iter().copied());
                let mut shares = heapless::Vec::<_, MAX_COMPONENTS>::new();
                let (mut largest, mut total) = (Lanes::splat(-T::MAX), Lanes::ZERO);
                for component in self.iter() {
                    let ln_term = component.whiten(points, white) * T::of(-0.5) + component.ln_peak;
                    largest = largest.at_least(ln_term);
                    shares.push(ln_term).ok()?;
                }
                for share in &mut shares {
                    *share = relative(*share - largest);
                    total += *share;
                }
                for ((component, sums), &shares) in
                    self.iter().zip(rows_mut(sums, width)).zip(&shares)
                {
                    let (weights, squares, first, second) = parts(sums, dim)?;
                    let shares = own_weights.select(shares / total, Lanes::ZERO);
                    for lane in shares.lanes_above(T::of(NEGLIGIBLE_SHARE)) {
                        let &(weight, point) = group.get(lane)?;
                        let weight = weight * shares.get(lane);
                        *weights += weight;
                        *squares += weight * weight;
                        linalg::subtract(point, component.mean, offset);
                        linalg::add_scaled(first, weight, offset);
                        linalg::add_outer(second, weight, offset);
                    }
                }
                Some(())
            },
        )
    }

    fn maximise(&mut self, shrinkage: Shrinkage<T>, fewest: T, sums: &mut [T]) -> Option<()> {
        let (dim, width) = (self.dim, self.width());
        let (sums, spare) = sums.split_at_mut_checked(self.len * width)?;
        let spare = head_mut(spare, triangle_len(dim));
        let total: T = rows(sums, width)
            .filter_map(|row| row.first().copied())
            .sum();
        spare.fill(T::ZERO);
        for (old, sums) in self.iter().zip(rows_mut(sums, width)) {
            let (&mut weight, _, mean, covariance) = parts(sums, dim)?;
            if weight > T::ZERO {
                linalg::scale(mean, T::ONE / weight);
                linalg::scale(covariance, T::ONE / weight);
                linalg::add_outer(covariance, -T::ONE, mean);
                linalg::add_scaled(mean, T::ONE, old.mean);
                linalg::add_scaled(spare, weight / total, covariance);
            }
        }
        self.len = 0;
        for sums in rows_mut(sums, width) {
            let (&mut weight, &mut squares, mean, covariance) = parts(sums, dim)?;
            let count = weight * weight / squares;
            let pull = |points: T| points / (count + points);
            match shrinkage {
                Shrinkage::Pooled => {
                    let pull = pull(T::from_usize(dim));
                    linalg::scale(covariance, T::ONE - pull);
                    linalg::add_scaled(covariance, pull, spare);
                }
                Shrinkage::Conditional(first, points) => decorrelate(
                    covariance,
                    first,
                    pull(points * T::from_usize(dim - first)),
                    spare,
                ),
            }
            if count >= fewest && linalg::cholesky(covariance) {
                self.push(weight, |own_mean, factor| {
                    copy(own_mean, mean);
                    copy(factor, covariance);
                });
            }
        }
        self.reweigh(|component| component.weight);
        Some(())
    }
}

/// Takes the share `pull` off the covariances of the coordinates from `first` on, given the rest.
/// Expects standardised coordinates, and keeps a constant one from being singular.
fn decorrelate<T: Real>(covariance: &mut [T], first: usize, pull: T, factor: &mut [T]) {
    for variance in linalg::rows_mut(covariance).filter_map(<[T]>::last_mut) {
        *variance += T::of(1e-7);
    }
    copy(factor, covariance);
    if !linalg::cholesky(factor) {
        return;
    }
    let conditional = || {
        linalg::rows(factor)
            .filter_map(|row| row.get(first..))
            .filter(|row| !row.is_empty())
    };
    for (row, a) in linalg::rows_mut(covariance).skip(first).zip(conditional()) {
        for (entry, b) in row
            .iter_mut()
            .skip(first)
            .zip(conditional())
            .take(a.len() - 1)
        {
            *entry -= pull * linalg::dot(a, b);
        }
    }
}

/// A term over the largest, from the logarithm of that, to 2 parts in 1e7.
///
/// That is ample for a fitted law, and a third of the work of `exp`. Terms too small to change a sum
/// are raised, so there is no underflow to handle.
#[inline(always)]
fn relative<T: Real, const L: usize>(ln_ratio: Lanes<T, L>) -> Lanes<T, L> {
    let doublings = ln_ratio.at_least(Lanes::splat(T::of(-45.0))) * T::of(LOG2_E);
    let shift = T::of(1.5) / T::EPSILON;
    let whole = (doublings + shift) - shift;
    // 2^x between -1/2 and 1/2, interpolated at Chebyshev's nodes.
    let line = |x: Lanes<T, L>, slope, at_zero| x * T::of(slope) + T::of(at_zero);
    let (x, square) = (doublings - whole, (doublings - whole) * (doublings - whole));
    let high =
        line(x, 0.001_339_086, 0.009_676_032) * square + line(x, 0.055_503_571, 0.240_221_075);
    (high * square + line(x, 0.693_147_188, 1.000_000_075)) * whole.map(T::power_of_two)
}

/// The logarithm of a sum of exponentials, one term at a time.
pub(crate) struct LnSum<T, const L: usize> {
    largest: Lanes<T, L>,
    relative: Lanes<T, L>,
}

impl<T: Real, const L: usize> Default for LnSum<T, L> {
    #[inline(always)]
    fn default() -> Self {
        Self {
            largest: Lanes::splat(-T::MAX),
            relative: Lanes::ZERO,
        }
    }
}

impl<T: Real, const L: usize> LnSum<T, L> {
    #[inline(always)]
    pub fn add(&mut self, ln_term: Lanes<T, L>) {
        let excess = ln_term - self.largest;
        let ratio = relative(-excess.abs());
        self.relative = excess.select(self.relative * ratio + T::ONE, self.relative + ratio);
        self.largest = self.largest.at_least(ln_term);
    }

    #[inline(always)]
    pub fn ln(&self) -> Lanes<T, L> {
        self.relative.ln() + self.largest
    }
}
