//! A sharper posterior from the simulations already made.
//!
//! An ABC posterior is too wide for as long as its tolerance is positive. Refinement fits Gaussian
//! mixtures to the stored pairs of position u and summaries x, which makes each component a local
//! linear expert, and takes `f(u, x) / f(u)` at the observed x as the likelihood. Dividing by `f(u)`
//! cancels wherever the simulations happened to be placed. The draws carry the error of that fit
//! in place of the tolerance's, so the run's own evidence decides which to prefer. Mixtures as
//! surrogate likelihoods are published (Fan, Nott and Sisson 2013); this recipe is our own.

mod chain;
mod dataset;
mod experts;

use core::fmt;

use super::sampler::Abc;
use super::space::Space;
use crate::numbers::memory::take;
use crate::prior::{Prior, RealOf};
use crate::{Key, LANES, Lanes, Point, Real};
use dataset::{Dataset, Frame};
use experts::Likelihood;

/// The most free parameters and summaries, together, that can be refined.
const MAX_COLUMNS: usize = 64;

/// The normal score beyond which the observed summaries are unlike the simulated: one in 1000.
const MOST_MISFIT: f64 = 3.1;

/// If the fit is a sharper form of the particles, its log density is higher at its own draws than at
/// them. If it has blurred a thin ridge, it is lower. This is the least margin, in nats.
const LEAST_GAIN: f64 = 0.05;

/// A row of the dataset in each lane.
type Columns<T> = [Lanes<T, LANES>; MAX_COLUMNS];

/// How many numbers [`Abc::refine`] must be lent for a table of `rows` simulations.
pub const fn refinement_len(rows: usize, parameters: usize, summaries: usize) -> usize {
    if parameters > super::MAX_DIMENSION || summaries >= MAX_COLUMNS {
        return 0;
    }
    Dataset::<f32>::memory_len(rows, parameters, summaries)
        .saturating_add(experts::memory_len(rows, parameters, summaries))
}

/// Why refined draws cannot be made, or should not be preferred to the particles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Objection {
    /// There are more than 64 free parameters and summaries together.
    TooLarge,
    /// The table, or the memory lent, holds too few simulations near the posterior.
    TooFewRows,
    /// The fit gave no usable density.
    NoFit,
    /// The simulator has no noise, so it has no likelihood to fit.
    NoNoise,
    /// Simulations are still failing, and the fit cannot see where.
    Failures,
    /// The observed summaries are unlike the simulated ones, so the fit would be extrapolating.
    Misfit,
    /// The fit is not clearly sharper than the particles.
    NoGain,
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TooLarge => "there are more than 64 free parameters and summaries together",
            Self::TooFewRows => "too few simulations near the posterior were stored",
            Self::NoFit => "the fitted likelihood could not be sampled",
            Self::NoNoise => "the simulator has no noise, so there is no likelihood to fit",
            Self::Failures => "simulations near the posterior fail, which the fit cannot see",
            Self::Misfit => "the observed summaries are unlike the simulated ones",
            Self::NoGain => "the fit is not clearly sharper than the particles",
        })
    }
}

impl core::error::Error for Objection {}

/// The prior times a fitted likelihood, from [`Abc::refine`].
pub struct Refined<'a, P: Prior> {
    space: &'a Space<P>,
    frame: Frame<'a, RealOf<P>>,
    likelihood: Likelihood<'a, RealOf<P>>,
    key: Key,
    /// How many steps of the chain make one draw.
    thinning: usize,
    objection: Option<Objection>,
}

impl<T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T>> Abc<'_, P, S> {
    /// Fits a likelihood to the table, with no further simulation. For R rows, K ≤ 64 experts and
    /// D = p + s, it costs about 50 R K D² operations in one call.
    ///
    /// `memory` should hold [`refinement_len`] numbers. With fewer, it uses fewer rows.
    ///
    /// # Errors
    /// Says why there can be no fit.
    pub fn refine<'a>(&'a self, mut memory: &'a mut [T]) -> Result<Refined<'a, P>, Objection> {
        let (layout, ledger) = (self.round.layout(), &self.ledger);
        if layout.free + layout.summaries > MAX_COLUMNS {
            return Err(Objection::TooLarge);
        }
        let key = self.round.key.child(3);
        let fit_len = experts::memory_len(ledger.table.len, layout.free, layout.summaries);
        let fit_memory = take(&mut memory, fit_len);
        let (frame, data) = Dataset::new(
            &ledger.table,
            &ledger.population,
            self.observed().as_ref(),
            key.stream(0),
            memory,
        )
        .ok_or(Objection::TooFewRows)?;
        let likelihood = Likelihood::fit(&data, ledger.table.len, key.stream(1), fit_memory)?;
        let mut refined = Refined {
            space: &self.round.space,
            frame,
            likelihood,
            key: key.child(0),
            thinning: 1,
            objection: None,
        };
        let gain = refined.calibrate(&ledger.population)?;
        let failing = self
            .generation()
            .is_some_and(|last| last.failed.saturating_mul(100) > last.simulations);
        let objections = [
            (self.is_noise_free(), Objection::NoNoise),
            (failing, Objection::Failures),
            (
                refined.likelihood.misfit > T::of(MOST_MISFIT) || self.conflict().is_some(),
                Objection::Misfit,
            ),
            (
                gain < T::of(LEAST_GAIN)
                    || refined.strays(self.mean().as_ref(), self.sd().as_ref()),
                Objection::NoGain,
            ),
        ];
        refined.objection = objections
            .into_iter()
            .find_map(|(holds, objection)| holds.then_some(objection));
        Ok(refined)
    }
}

impl<P: Prior> Refined<'_, P> {
    /// Why the particles should be preferred, if the run's checks say that they should.
    pub fn objection(&self) -> Option<Objection> {
        self.objection
    }
}
