//! The arithmetic of one multi-try step, a try at a time, so that memory does not grow with them.
//!
//! N tries are drawn around the current point and one is chosen. N - 1 more are drawn around the
//! chosen one, and the current point makes the Nth of the way back. With one try this is Metropolis.

use super::Balance;
use crate::{Real, math};

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct MultiTry<T> {
    tries: u32,
    /// The power b of the weights by which tries are chosen.
    balance: T,
    /// Tries seen so far, out and back.
    seen: u32,
    ln_current: T,
    ln_chosen: T,
    /// The log of the sum of the balanced weights on the way out, relative to the current point's.
    ln_out: T,
    /// The same on the way back.
    ln_back: T,
}

impl<T: Real> MultiTry<T> {
    pub fn new(tries: u32, balance: Balance, ln_current: T) -> Self {
        let balance = match balance {
            Balance::Local => T::of(0.5),
            Balance::Global => T::ONE,
        };
        Self {
            tries,
            balance,
            seen: 0,
            ln_current,
            ln_chosen: -T::INFINITY,
            ln_out: -T::INFINITY,
            ln_back: T::ZERO,
        }
    }

    /// The acceptance rate that gives the longest mean squared jump in high dimensions.
    pub fn best_acceptance(tries: u32, balance: Balance) -> T {
        let thousandths: u16 = match (tries, balance) {
            (1, _) => 240,
            (2, Balance::Local) => 310,
            (2, Balance::Global) => 320,
            (3, Balance::Local) => 340,
            (3, Balance::Global) => 360,
            (4..=7, Balance::Local) => 390,
            (4..=7, Balance::Global) => 410,
            (8..=14, _) => 450,
            (15..=49, _) => 485,
            (_, Balance::Local) => 560,
            (_, Balance::Global) => 500,
        };
        T::from_usize(thousandths.into()) / T::of(1000.0)
    }

    /// Whether the next tries are drawn around the chosen one.
    pub fn is_returning(&self) -> bool {
        self.seen >= self.tries
    }

    /// How many more tries this leg takes. None means that the step can be judged.
    pub fn wanted(&self) -> u32 {
        if !self.is_returning() {
            self.tries - self.seen
        } else if self.ln_chosen.is_finite() {
            (2 * self.tries - 1).saturating_sub(self.seen)
        } else {
            0
        }
    }

    /// Counts a try, and says whether it is now the chosen one. `uniform` draws from (0, 1).
    pub fn offer(&mut self, ln_weight: T, uniform: impl FnOnce() -> T) -> bool {
        let ln_share = self.balance * (ln_weight - self.ln_current);
        let is_returning = self.is_returning();
        self.seen += 1;
        let sum = if is_returning {
            &mut self.ln_back
        } else {
            &mut self.ln_out
        };
        *sum = math::ln_add_exp(*sum, ln_share);
        let is_chosen = !is_returning
            && ln_weight.is_finite()
            && (!self.ln_chosen.is_finite() || uniform() < math::exp(ln_share - self.ln_out));
        if is_chosen {
            self.ln_chosen = ln_weight;
        }
        is_chosen
    }

    /// The log acceptance ratio of the chosen try.
    pub fn ln_ratio(&self) -> T {
        if !self.ln_chosen.is_finite() {
            return -T::INFINITY;
        }
        (T::ONE - self.balance) * (self.ln_chosen - self.ln_current) + self.ln_out - self.ln_back
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_tries_give_the_known_selection_and_acceptance() {
        for (balance, selection, acceptance) in [
            (Balance::Global, 2.0 / 3.0, 3.0 / 7.0),
            (Balance::Local, 0.585_786_437_6, 0.457_417_883_4),
        ] {
            let mut step = MultiTry::new(2, balance, 4f64.ln());
            assert!(step.offer(0.0, || 0.5));
            assert!(!step.clone().offer(2f64.ln(), || selection + 1e-9));
            assert!(step.offer(2f64.ln(), || selection - 1e-9));
            assert_eq!(step.wanted(), 1);
            assert!(!step.offer(3f64.ln(), || 0.0));
            assert_eq!(step.wanted(), 0);
            assert!((step.ln_ratio().exp() - acceptance).abs() < 1e-9);
        }
    }
}
