//! One Markov chain, stepped by hand.

use std::ops::ControlFlow;

use agnesi::mcmc::{self, Chain, Draw, Method, Settings, Steps, Target};
use agnesi::{Stream, linalg};
use anyhow::Result;

use super::theory::Step;
use crate::Heap;
use crate::driver::interrupt;

/// Random-walk Metropolis with a fixed step and no warm-up.
pub(super) fn random_walk(law: Step, step: f64, seed: u64) -> Settings<f64> {
    let steps = if law == Step::Normal {
        Steps::Normal
    } else {
        Steps::Cauchy
    };
    Settings::new()
        .method(Method::Rwm)
        .steps(steps)
        .step(step)
        .tuning(0)
        .seed(seed)
}

pub(super) fn standard_normal(dim: usize, rng: &mut Stream) -> Heap {
    (0..dim).map(|_| rng.standard_normal()).collect()
}

/// Averages over the steps of a chain.
pub(super) struct Walk {
    pub steps: u64,
    /// The mean probability of acceptance, which varies less than the share accepted.
    pub acceptance: f64,
    pub squared_jump: f64,
}

impl Walk {
    /// Takes `steps` steps.
    pub fn of(
        target: impl Target<Heap>,
        start: Heap,
        settings: Settings<f64>,
        steps: u64,
    ) -> Result<Self> {
        Self::watched(target, start, settings, steps, |_, _| {
            ControlFlow::Continue(())
        })
    }

    /// Shows each draw and its squared jump to `watch`, which may end the walk early.
    ///
    /// Warm-up is not watched. [`Method::Auto`] cannot skip it, so is put back at `start` afterwards.
    pub fn watched(
        mut target: impl Target<Heap>,
        start: Heap,
        settings: Settings<f64>,
        steps: u64,
        mut watch: impl FnMut(&Draw<Heap>, f64) -> ControlFlow<()>,
    ) -> Result<Self> {
        let mut memory = vec![0.0; mcmc::memory_len(start.len(), 1)];
        let mut chain = Chain::new(start.clone(), settings, &mut memory)?;
        let mut last = start;
        if settings.tuning != Some(0) {
            let warm = chain.draw(&mut target)?.point.clone();
            if settings.method == Method::Auto {
                chain.move_to(&last, target.ln_density(&last))?;
            } else {
                last = warm;
            }
        }
        let (mut taken, mut acceptance, mut squared_jumps) = (0, 0.0, 0.0);
        while taken < steps {
            interrupt::check()?;
            let draw = chain.draw(&mut target)?;
            linalg::add_scaled(&mut last, -1.0, draw.point);
            let squared_jump = linalg::dot(&last, &last);
            last.copy_from_slice(draw.point);
            taken += 1;
            acceptance += draw.acceptance();
            squared_jumps += squared_jump;
            if watch(&draw, squared_jump).is_break() {
                break;
            }
        }
        Ok(Self {
            steps: taken,
            acceptance: acceptance / taken as f64,
            squared_jump: squared_jumps / taken as f64,
        })
    }
}
