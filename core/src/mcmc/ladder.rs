//! The rungs of a tempered chain. An untempered chain has one.
//!
//! Rung k follows the weight on the sphere raised to a power, from 1 on the first rung to 0 on the
//! last. The sphere is compact, so every rung is a proper law, which a power of a heavy-tailed
//! density is not.

use super::site::Site;
use super::table::records;
use crate::numbers::memory::{row, row_mut, take};
use crate::{Real, Stream, math};

/// What belongs to a rung and stays there when sites are swapped.
#[derive(Clone, Copy)]
pub struct Rung<T> {
    pub power: T,
    /// The standard deviation of its local moves.
    pub step: T,
}

impl<T: Real> Rung<T> {
    /// The log weight that this rung sees. No density stays no density, even at power zero.
    #[inline(always)]
    pub fn temper(self, ln_weight: T) -> T {
        if ln_weight.is_finite() {
            self.power * ln_weight
        } else {
            ln_weight
        }
    }
}

pub struct Ladder<'m, T> {
    dim: usize,
    /// Each rung's power and step.
    pub rungs: &'m mut [[T; 2]],
    pub sites: &'m mut [T],
}

impl<'m, T: Real> Ladder<'m, T> {
    pub const fn len(dim: usize, rungs: usize) -> usize {
        rungs * (2 + Site::<T>::len(dim))
    }

    pub fn new(dim: usize, count: usize, step: T, memory: &mut &'m mut [T]) -> Self {
        let rungs = records(memory, count);
        let mut power = T::ONE;
        for (index, rung) in rungs.iter_mut().enumerate() {
            *rung = [
                if index > 0 && index + 1 == count {
                    T::ZERO
                } else {
                    power
                },
                step,
            ];
            power *= T::of(0.5);
        }
        Self {
            dim,
            rungs,
            sites: take(memory, count * Site::<T>::len(dim)),
        }
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.rungs.len()
    }

    #[inline(always)]
    pub fn rung(&self, index: usize) -> Rung<T> {
        let [power, step] = self.rungs.get(index).copied().unwrap_or([T::ONE; 2]);
        Rung { power, step }
    }

    pub fn set_step(&mut self, index: usize, step: T) {
        if let Some([_, slot]) = self.rungs.get_mut(index) {
            *slot = step;
        }
    }

    #[inline(always)]
    pub fn site(&mut self, index: usize) -> Option<Site<'_, T>> {
        Site::new(row_mut(self.sites, Site::<T>::len(self.dim), index))
    }

    /// Puts every rung where the first is.
    pub fn fill(&mut self) {
        let mut rest = &mut *self.sites;
        let first = take(&mut rest, Site::<T>::len(self.dim));
        for (value, &from) in rest.iter_mut().zip(first.iter().cycle()) {
            *value = from;
        }
    }

    /// The chance of a swap between rung `index` and the next.
    fn swap_chance(&self, index: usize) -> T {
        let ln_weight =
            |index| Site::ln_weight_in(row(self.sites, Site::<T>::len(self.dim), index));
        let gap = self.rung(index).power - self.rung(index + 1).power;
        math::exp((gap * (ln_weight(index + 1) - ln_weight(index))).at_most(T::ZERO))
    }

    /// Offers a swap to every other pair of neighbours, from rung `first` on. Taking even and odd
    /// pairs in turn lets a site travel the ladder without turning back. Calls `record` for each.
    pub fn swap(&mut self, first: usize, stream: &mut Stream, mut record: impl FnMut(bool)) {
        let width = Site::<T>::len(self.dim);
        let mut index = first;
        while index + 1 < self.count() {
            let accepted = stream.unit::<T>() < self.swap_chance(index);
            record(accepted);
            if accepted && let Some(mut pair) = self.sites.get_mut(index * width..) {
                for (a, b) in take(&mut pair, width).iter_mut().zip(pair) {
                    core::mem::swap(a, b);
                }
            }
            index += 2;
        }
    }

    /// Widens the gaps in power where swaps are easy and narrows the others, to even out the rates.
    pub fn respace(&mut self, gain: T) {
        // From the last rung up, so that small powers keep their precision.
        let (mut below, mut total) = (T::ZERO, T::ZERO);
        let mut pending = T::ZERO;
        for index in (0..self.count().saturating_sub(1)).rev() {
            let power = self.rung(index).power;
            let gap = (power - below)
                .at_least(power * T::of(1e-3))
                .at_least(T::of(1e-30));
            total += gap * math::exp(gain * self.swap_chance(index));
            // The rung below has now had its say in both of its swap chances.
            if let Some([slot, _]) = self.rungs.get_mut(index + 1) {
                *slot = pending;
            }
            (below, pending) = (power, total);
        }
        for [power, _] in self.rungs.iter_mut().skip(1) {
            *power /= total;
        }
    }
}
