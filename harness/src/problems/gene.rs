//! Negative binomial counts of d genes, with means μᵢ = exp(m + τ eᵢ) and one dispersion φ.
//!
//! Nothing is simulated: the summaries are the model's own mean and variance of each gene, in units
//! of the observed ones. With no noise, ABC needs a floor on its tolerance.

use std::collections::BTreeMap;
use std::iter;

use agnesi::math::{self, ln_gamma};
use agnesi::{Lanes, Stream};
use anyhow::{Result, bail, ensure};

use super::data::{Data, is_count};
use super::grid::Grid;
use super::recipe::{Attempt, Definition, Recipe, Shape, Simulator, numbered};

const PHI_BOUNDS: [f64; 2] = [0.1, 50.0];
const EFFECT_BOUND: f64 = 3.0;

pub(super) const RECIPE: Recipe = Recipe {
    name: "gene",
    description: "negative binomial gene counts with hierarchical means",
    shape: Shape::Vectors,
    least_dim: 1,
    budget: 2_000_000,
    generate,
    define,
};

#[derive(Clone, Debug)]
pub(super) struct Gene {
    /// What each summary is multiplied by: the means, then the variances.
    scales: Vec<f64>,
}

fn generate(dim: usize, rng: &mut Stream) -> Data {
    let (m, tau, phi) = (2.0, 1.0, 5.0);
    let effects =
        iter::repeat_with(|| rng.standard_normal::<f64>()).filter(|e| e.abs() < EFFECT_BOUND);
    let means: Vec<f64> = effects
        .take(dim)
        .map(|effect| math::exp(m + tau * effect))
        .collect();
    Data::generate(100, dim, |gene| {
        let rate = means[gene] * rng.gamma(phi, phi);
        rng.poisson(rate)
    })
}

fn define(dim: usize, data: &Data) -> Result<Definition> {
    if let Some(culprit) = data.first_failing(|value| is_count(value, f64::MAX)) {
        bail!("{culprit}, which is not a count");
    }
    let moments = numbered("relative_mean", data.means())
        .chain(numbered("relative_variance", data.variances()));
    let scaled =
        moments.map(|(name, moment)| (1.0 / moment.max(1.0), (name, moment / moment.max(1.0))));
    let (scales, summaries) = scaled.unzip();
    let shared = [
        ("m", [-4.0, 8.0]),
        ("tau", [0.001, 10.0]),
        ("phi", PHI_BOUNDS),
    ];
    let effects = numbered("e", vec![[-EFFECT_BOUND, EFFECT_BOUND]; dim]);
    Ok(Definition {
        parameters: shared
            .into_iter()
            .map(|(name, bounds)| (name.into(), bounds))
            .chain(effects)
            .collect(),
        summaries,
        simulator: Simulator::Gene(Gene { scales }),
    })
}

/// A floor that follows the sampling error of the observed moments: 0.45 for 12 genes in 100 cells,
/// where the ABC posterior is about as wide as the true one.
pub(super) fn tolerance(data: &Data) -> f64 {
    0.45 * math::sqrt((data.columns as f64 / 12.0) * (100.0 / data.rows() as f64))
}

impl Gene {
    #[inline(always)]
    pub fn simulate<const L: usize>(
        &self,
        theta: &[Lanes<f64, L>],
        summaries: &mut [Lanes<f64, L>],
    ) {
        let (m, tau, effects) = (theta[0], theta[1], &theta[3..]);
        let overdispersion = Lanes::splat(1.0) / theta[2];
        for (gene, &effect) in effects.iter().enumerate() {
            let mean = (m + tau * effect).exp();
            let variance = mean + mean * mean * overdispersion;
            summaries[gene] = mean * self.scales[gene];
            summaries[effects.len() + gene] = variance * self.scales[effects.len() + gene];
        }
    }
}

/// Independent draws from the full negative binomial posterior.
///
/// The likelihood involves only φ and the log means η, and is easy to draw from under a flat prior on
/// η. The true prior is τ⁻ᵈ wherever every ηᵢ is within 3τ of m. Integrating out m and τ leaves
/// range(η)^(2 − d), which is applied by rejection; τ and m are then drawn given η.
pub(super) fn posterior(data: &Data, rng: &mut Stream) -> Result<Attempt<'static>> {
    const PILOT_DRAWS: usize = 100_000;

    let (rows, power) = (data.rows() as f64, data.columns as f64 - 2.0);
    ensure!(
        data.columns >= 3,
        "the reference sampler needs at least 3 genes"
    );
    let totals: Vec<f64> = data.means().iter().map(|mean| mean * rows).collect();
    ensure!(
        !totals.contains(&0.0),
        "the reference sampler needs a count above 0 for every gene"
    );

    let mut frequencies = BTreeMap::new();
    for &count in &data.values {
        *frequencies.entry(count as u64).or_insert(0.0) += 1.0;
    }
    let dispersion = Grid::new(PHI_BOUNDS[0], PHI_BOUNDS[1], |phi| {
        let counts = frequencies
            .iter()
            .map(|(&y, times)| times * (ln_gamma(y as f64 + phi) - ln_gamma(phi)));
        let genes = totals
            .iter()
            .map(|total| ln_gamma(rows * phi) - ln_gamma(total + rows * phi));
        counts.chain(genes).sum()
    });
    let under_flat_prior = move |rng: &mut Stream| {
        let phi = dispersion.draw(rng);
        let ln_mean =
            |&total: &f64| math::ln(phi * rng.gamma(total, 1.0) / rng.gamma(rows * phi, 1.0));
        (phi, totals.iter().map(ln_mean).collect::<Vec<f64>>())
    };
    // The rejection step is wrong only for ranges below this one, which the pilot shows to be rare.
    let least_range = (0..PILOT_DRAWS)
        .map(|_| extremes(&under_flat_prior(rng).1))
        .fold(f64::INFINITY, |least, (low, high)| least.min(high - low));

    Ok(Box::new(move |rng| {
        let (phi, ln_means) = under_flat_prior(rng);
        let (low, high) = extremes(&ln_means);
        if rng.unit::<f64>() > math::powf(least_range / (high - low), power) {
            return None;
        }
        let tau = (high - low) / (2.0 * EFFECT_BOUND * rng.beta(power, 2.0));
        let m = rng.uniform(high - EFFECT_BOUND * tau, low + EFFECT_BOUND * tau);
        Some(
            [m, tau, phi]
                .into_iter()
                .chain(ln_means.iter().map(|eta| (eta - m) / tau))
                .collect(),
        )
    }))
}

fn extremes(values: &[f64]) -> (f64, f64) {
    values
        .iter()
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &x| {
            (low.min(x), high.max(x))
        })
}
