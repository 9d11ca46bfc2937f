//! The law that a generation proposes from.

use super::Kernel;
use crate::math::{ln, ln_add_exp};
use crate::numbers::lanes::native_or;
use crate::numbers::memory::{copy, head_mut, take};
use crate::statistics::kernel::{ChiSquare, KernelDensity};
use crate::statistics::mixture::Mixture;
use crate::{LANES, Lanes, Real, Streams, simd};

/// The most Gaussians that the default method fits.
pub(super) const COMPONENTS: usize = 8;
/// How many Cauchy kernels it adds to them.
pub(super) const CENTRES: usize = 32;

/// Kernels on particles, mixed with fitted Gaussians. The classic method has only the kernels.
pub(super) struct Proposal<'m, T> {
    pub kernels: KernelDensity<'m, T>,
    pub gaussians: Mixture<'m, T>,
    /// Room for an EM step.
    pub sums: &'m mut [T],
    /// The chance of drawing from a Gaussian.
    pub gaussian_share: T,
    /// What each Gaussian's covariance is multiplied by.
    pub inflation: T,
    mixed: Option<Mixed<T>>,
}

impl<'m, T: Real> Proposal<'m, T> {
    pub const fn memory_len(classic: bool, particles: usize, dim: usize) -> usize {
        if classic {
            KernelDensity::<T>::memory_len(particles, dim)
        } else {
            KernelDensity::<T>::memory_len(CENTRES, dim)
                + Mixture::<T>::memory_len(2 * COMPONENTS + 1, dim)
        }
    }

    /// Without `mixed`, it has room for a kernel on each particle.
    pub fn new(
        (kernel, chi_square): (Kernel<T>, Option<ChiSquare<T, LANES>>),
        mixed: Option<Mixed<T>>,
        particles: usize,
        dim: usize,
        memory: &mut &'m mut [T],
    ) -> Self {
        let (centres, components, sums) = match mixed {
            None => (particles, 0, 0),
            Some(_) => (CENTRES, COMPONENTS, COMPONENTS + 1),
        };
        Self {
            kernels: KernelDensity::new(kernel, chi_square, centres, dim, memory),
            gaussians: Mixture::new(components, dim, memory),
            sums: take(memory, Mixture::<T>::memory_len(sums, dim)),
            gaussian_share: T::ZERO,
            inflation: T::ONE,
            mixed,
        }
    }

    fn mixed(&self) -> Option<Mixed<T>> {
        self.mixed.filter(|_| self.gaussians.len > 0)
    }

    /// One position in each lane. Any padding stays as it is.
    #[inline]
    pub fn draw<const L: usize>(
        &self,
        streams: &mut Streams<L>,
        positions: &mut [Lanes<T, L>],
        scratch: &mut [Lanes<T, L>],
    ) {
        let (dim, mut spare) = (self.gaussians.dim, Lanes::ZERO);
        // Normals of single precision cost half as much, and their law is right to about 1e-7.
        simd::run(
            #[inline(always)]
            || {
                let normals = head_mut(positions, dim).iter_mut().chain([&mut spare]);
                streams.fill_normal_as::<f32, T>(dim + 1, normals);
            },
        );
        if self.mixed().is_some() {
            copy(scratch, positions);
        }
        self.kernels.perturb(streams, positions, spare);
        if let Some(Mixed { draw, .. }) = self.mixed() {
            native_or(&draw, draw_gaussians as Draw<T, L>)(self, streams, scratch, positions);
        }
    }

    /// The log density up to a constant. Overwrites `positions`.
    pub fn ln_density<const L: usize>(
        &self,
        positions: &mut [Lanes<T, L>],
        scratch: &mut [Lanes<T, L>],
    ) -> Lanes<T, L> {
        match self.mixed() {
            None => self.kernels.ln_density(positions),
            Some(Mixed { ln_density, .. }) => native_or(
                &ln_density,
                ln_mixed_density as LnDensity<T, L>,
            )(self, positions, scratch),
        }
    }
}

type Draw<T, const L: usize> =
    fn(&Proposal<'_, T>, &mut Streams<L>, &[Lanes<T, L>], &mut [Lanes<T, L>]);
type LnDensity<T, const L: usize> =
    fn(&Proposal<'_, T>, &mut [Lanes<T, L>], &mut [Lanes<T, L>]) -> Lanes<T, L>;

/// The code for a proposal with Gaussians, which the classic method does not link.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mixed<T> {
    draw: Draw<T, LANES>,
    ln_density: LnDensity<T, LANES>,
}

impl<T: Real> Mixed<T> {
    pub const CODE: Self = Self {
        draw: draw_gaussians,
        ln_density: ln_mixed_density,
    };
}

/// Replaces the Gaussians' share of `positions`.
fn draw_gaussians<T: Real, const L: usize>(
    proposal: &Proposal<'_, T>,
    streams: &mut Streams<L>,
    normals: &[Lanes<T, L>],
    positions: &mut [Lanes<T, L>],
) {
    let picks = streams.unit() / proposal.gaussian_share;
    proposal
        .gaussians
        .draw(proposal.inflation, picks, normals, positions);
}

fn ln_mixed_density<T: Real, const L: usize>(
    proposal: &Proposal<'_, T>,
    positions: &mut [Lanes<T, L>],
    scratch: &mut [Lanes<T, L>],
) -> Lanes<T, L> {
    let ln_normaliser =
        T::of(-0.5) * T::from_usize(positions.len()) * ln(T::of(core::f64::consts::TAU));
    let gaussians = proposal
        .gaussians
        .ln_density(proposal.inflation, positions, scratch)
        + (ln_normaliser + ln(proposal.gaussian_share));
    let ln_kernel_share =
        proposal.kernels.ln_cauchy_normaliser() + ln(T::ONE - proposal.gaussian_share);
    gaussians.zip_map(
        proposal.kernels.ln_density(positions) + ln_kernel_share,
        ln_add_exp,
    )
}
