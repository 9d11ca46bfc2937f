//! A problem with its reference posterior, and runs of the published ABC-SMC method on it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex};

use agnesi::LANES;
use agnesi::abc::{Abc, Classic, Distance, Kernel, Model, Settings};
use anyhow::Result;

use crate::Heap;
use crate::driver::interrupt;
use crate::experiments::plan::Size;
use crate::metrics::{self, Sample};
use crate::output::text::count;
use crate::problems::{Kind, Problem};

pub(super) struct Subject {
    pub problem: Problem,
    pub reference: Sample,
}

impl Subject {
    /// Each is made once, since a reference can take seconds and many runs share it.
    pub fn get(kind: Kind, dim: usize) -> Result<Arc<Self>> {
        static MADE: Mutex<BTreeMap<(&str, usize), Arc<Subject>>> = Mutex::new(BTreeMap::new());
        let mut made = MADE.lock().expect("no holder panics");
        if let Some(subject) = made.get(&(kind.name(), dim)) {
            return Ok(subject.clone());
        }
        let problem = Problem::generated(kind, Some(dim))?;
        let subject = Arc::new(Self {
            reference: problem.reference(4000, 0)?,
            problem,
        });
        made.insert((kind.name(), dim), subject.clone());
        Ok(subject)
    }

    pub fn overscale(&self, population: &Sample) -> f64 {
        metrics::overscale(population, &self.reference)
    }

    /// The last population of a run.
    pub fn run(&self, settings: Settings<f64>) -> Result<Population> {
        self.run_model(&self.problem, self.problem.observed(), settings, |_| ())
    }

    /// Runs any model under this problem's prior, and shows each population to `watch`.
    pub fn run_model(
        &self,
        mut model: impl Model<Heap, Heap>,
        observed: &[f64],
        settings: Settings<f64>,
        mut watch: impl FnMut(&Population),
    ) -> Result<Population> {
        const BETWEEN_CHECKS: u32 = 1 << 16;
        let mut memory = vec![0.0; settings.memory_len(self.reference.dim(), observed.len())];
        let mut abc = Abc::new(
            self.problem.prior(),
            Heap(observed.to_vec()),
            settings,
            &mut memory,
        )?;
        let mut batch = abc.round().batch::<LANES>();
        let mut watched = None;
        loop {
            interrupt::check()?;
            let stopped = abc
                .advance(&mut model, &mut batch, BETWEEN_CHECKS)?
                .is_some();
            let Some(record) = abc.generation() else {
                continue;
            };
            let population = || Population {
                sample: Sample::of_population(&abc),
                generation: record.index,
                ess_share: record.ess / record.particles as f64,
            };
            if watched.replace(record.index) != Some(record.index) {
                watch(&population());
            }
            if stopped {
                return Ok(population());
            }
        }
    }
}

pub(super) struct Population {
    pub sample: Sample,
    pub generation: u64,
    pub ess_share: f64,
}

/// A kernel, with or without Pareto smoothing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Variant {
    name: &'static str,
    pub kernel: Kernel<f64>,
    pub psis: bool,
}

pub(super) const NORMAL: Variant = Variant {
    name: "Normal",
    kernel: Kernel::Normal,
    psis: false,
};
pub(super) const CAUCHY: Variant = Variant {
    name: "Cauchy",
    kernel: Kernel::Cauchy,
    psis: false,
};
pub(super) const NORMAL_PSIS: Variant = Variant {
    name: "Normal + PSIS",
    psis: true,
    ..NORMAL
};
pub(super) const CAUCHY_PSIS: Variant = Variant {
    name: "Cauchy + PSIS",
    psis: true,
    ..CAUCHY
};
pub(super) const VARIANTS: [Variant; 4] = [NORMAL, CAUCHY, NORMAL_PSIS, CAUCHY_PSIS];

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// The size of a run, and when it stops.
#[derive(Clone, Copy, Debug)]
pub(super) struct Protocol {
    pub particles: usize,
    pub budget: u64,
    pub min_acceptance: f64,
}

impl Protocol {
    pub fn new(size: Size) -> Self {
        Self {
            particles: size.pick(4000, 400),
            budget: size.pick(100_000_000, 2_000_000),
            min_acceptance: 1e-4,
        }
    }

    pub fn settings(self, variant: Variant, seed: u64) -> Settings<'static, f64> {
        let options = Classic {
            kernel: variant.kernel,
            psis: variant.psis,
            ..Classic::default()
        };
        Settings::classic(self.particles, options)
            .distance(Distance::Euclidean)
            .budget(self.budget)
            .min_acceptance(self.min_acceptance)
            .seed(seed)
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (particles, budget) = (count(self.particles as u64), count(self.budget));
        write!(
            f,
            "{particles} particles, at most {budget} simulations, minimum acceptance {}",
            self.min_acceptance
        )
    }
}
