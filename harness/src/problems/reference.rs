//! The right answers: posterior draws by methods that use the likelihood.

use std::iter;

use agnesi::prior::Prior;
use agnesi::{Key, Stream, linalg, math};
use anyhow::{Context, Result, bail, ensure};

use super::recipe::{Attempt, Simulator};
use super::{Problem, banana, funnel, gene, shell, toys};
use crate::Heap;
use crate::metrics::{Sample, unit_vector};

/// Keeps reference draws apart from the streams of a run with the same seed.
const LABEL: u64 = u64::from_le_bytes(*b"truthful");

/// How many rejections in a row end the attempt.
const PATIENCE: usize = 20_000;

impl Problem {
    /// Draws from the posterior given the raw data.
    ///
    /// # Errors
    /// For influenza, which has no tractable likelihood, and for data beyond the method's reach.
    pub fn reference(&self, count: usize, seed: u64) -> Result<Sample> {
        let mut rng = Key::new(seed).child(LABEL).stream(0);
        let attempt = match &self.definition.simulator {
            Simulator::Funnel(_) => funnel::posterior(&self.data),
            Simulator::Banana(_) => banana::posterior(self.dim(), &self.data, &mut rng)?,
            Simulator::Shell(_) => shell::posterior(self.dim(), &self.data)?,
            Simulator::Gene(_) => gene::posterior(&self.data, &mut rng)?,
            _ => return self.abc_reference(0.0, count, seed),
        };
        self.collect(count, attempt, &mut rng)
    }

    /// Draws from the exact ABC posterior at a Euclidean tolerance.
    ///
    /// # Errors
    /// Unless the simulator only adds noise: Gaussian, bimodal, two moons, and spike and slab.
    pub fn abc_reference(&self, tolerance: f64, count: usize, seed: u64) -> Result<Sample> {
        type Inverse<'a> = &'a dyn Fn(&[f64], &mut Stream) -> Option<Vec<f64>>;
        let invert: Inverse = match &self.definition.simulator {
            Simulator::Gaussian(model) => &|means, rng| model.invert(means, rng),
            Simulator::TwoMoons => &toys::invert_two_moons,
            Simulator::SpikeAndSlab => &|point, rng| Some(toys::invert_spike_and_slab(point, rng)),
            _ => bail!("{} has no reference of this kind", self.kind().name()),
        };
        // ABC conditions on summaries that are anywhere in the ball around the observed ones.
        let attempt = |rng: &mut Stream| {
            let mut summaries = self.observed().to_vec();
            let radius = tolerance * math::powf(rng.unit(), 1.0 / summaries.len() as f64);
            let direction = unit_vector(summaries.len(), rng);
            linalg::add_scaled(&mut summaries, radius, &direction);
            invert(&summaries, rng)
        };
        self.collect(
            count,
            Box::new(attempt),
            &mut Key::new(seed).child(LABEL).stream(0),
        )
    }

    /// The log posterior density given the raw data, up to a constant.
    ///
    /// # Errors
    /// Unless the problem is Funnel, Banana or Shell.
    pub fn ln_posterior(&self) -> Result<impl Fn(&Heap) -> f64 + use<>> {
        let ln_likelihood = match self.definition.simulator {
            Simulator::Funnel(_) => funnel::ln_likelihood(&self.data),
            Simulator::Banana(_) => banana::ln_likelihood(self.dim(), &self.data),
            Simulator::Shell(_) => shell::ln_likelihood(self.dim(), &self.data),
            _ => bail!("{} does not give its density", self.kind().name()),
        };
        let prior = self.prior();
        Ok(move |theta: &Heap| match prior.ln_density(theta) {
            f64::NEG_INFINITY => f64::NEG_INFINITY,
            ln_prior => ln_prior + ln_likelihood(theta),
        })
    }

    fn collect(&self, count: usize, mut attempt: Attempt, rng: &mut Stream) -> Result<Sample> {
        ensure!(count > 0, "a reference sample needs at least one draw");
        let (prior, mut rows) = (self.prior(), Vec::new());
        for _ in 0..count {
            let draw = iter::repeat_with(|| attempt(rng).map(Heap))
                .take(PATIENCE)
                .flatten()
                .find(|theta| prior.ln_density(theta).is_finite())
                .with_context(|| {
                    format!("the reference sampler rejected {PATIENCE} draws in a row")
                })?;
            rows.extend(draw.0);
        }
        Ok(Sample::new(self.definition.parameters.len(), rows))
    }
}
