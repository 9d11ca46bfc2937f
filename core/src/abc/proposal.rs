//! The law that a generation proposes from.

use super::Kernel;
use crate::math::{ln, ln_add_exp};
use crate::numbers::memory::{copy, take};
use crate::statistics::kernel::KernelDensity;
use crate::statistics::mixture::Mixture;
use crate::{Lanes, Real, Streams};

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

    pub fn new(
        classic: Option<Kernel<T>>,
        particles: usize,
        dim: usize,
        memory: &mut &'m mut [T],
    ) -> Self {
        let (kernel, centres, components, sums) = match classic {
            Some(kernel) => (kernel, particles, 0, 0),
            None => (Kernel::Cauchy, CENTRES, COMPONENTS, COMPONENTS + 1),
        };
        Self {
            kernels: KernelDensity::new(kernel, centres, dim, memory),
            gaussians: Mixture::new(components, dim, memory),
            sums: take(memory, Mixture::<T>::memory_len(sums, dim)),
            gaussian_share: T::ZERO,
            inflation: T::ONE,
        }
    }

    /// One position in each lane.
    pub fn draw<const L: usize>(
        &self,
        streams: &mut Streams<L>,
        positions: &mut [Lanes<T, L>],
        scratch: &mut [Lanes<T, L>],
    ) {
        streams.fill_normal(positions);
        if self.gaussians.len == 0 {
            return self.kernels.perturb(streams, positions);
        }
        copy(scratch, positions);
        self.kernels.perturb(streams, positions);
        self.gaussians.draw(
            self.inflation,
            streams.unit() / self.gaussian_share,
            scratch,
            positions,
        );
    }

    /// The log density up to a constant. Overwrites `positions`.
    pub fn ln_density<const L: usize>(
        &self,
        positions: &mut [Lanes<T, L>],
        scratch: &mut [Lanes<T, L>],
    ) -> Lanes<T, L> {
        if self.gaussians.len == 0 {
            return self.kernels.ln_density(positions);
        }
        let ln_normaliser =
            T::of(-0.5) * T::from_usize(positions.len()) * ln(T::of(core::f64::consts::TAU));
        let gaussians = self
            .gaussians
            .ln_density(self.inflation, positions, scratch)
            + (ln_normaliser + ln(self.gaussian_share));
        let ln_kernel_share =
            self.kernels.ln_cauchy_normaliser() + ln(T::ONE - self.gaussian_share);
        gaussians.zip_map(
            self.kernels.ln_density(positions) + ln_kernel_share,
            ln_add_exp,
        )
    }
}
