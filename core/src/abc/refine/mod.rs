//! A sharper posterior from the simulations already made.
//!
//! An ABC posterior is too wide for as long as its tolerance is positive. Refinement fits Gaussian
//! mixtures to the stored pairs of position u and summaries x, which makes each component a local
//! linear expert, and takes `f(u, x) / f(u)` at the observed x as the likelihood. Dividing by `f(u)`
//! cancels wherever the simulations happened to be placed. The draws carry the error of that fit
//! in place of the tolerance's, so the run's own evidence decides which to prefer. Mixtures as
//! surrogate likelihoods are published (Fan, Nott and Sisson 2013); this recipe is our own.

mod chain;
mod checks;
mod dataset;
mod experts;
mod likelihood;
mod scales;

use core::fmt;

use super::sampler::Abc;
use super::space::Space;
use crate::numbers::memory::take;
use crate::prior::{Prior, RealOf};
use crate::statistics::mixture::Mixture;
use crate::{Key, LANES, Lanes, Point, Real};
use dataset::{Dataset, Frame, Source};
use experts::{Fitter, most_experts};
use likelihood::Likelihood;
use scales::Scales;

/// The most free parameters and summaries, together, that can be refined.
const MAX_COLUMNS: usize = 64;

/// The normal score beyond which the observed summaries are unlike the simulated: one in 1000.
const MOST_MISFIT: f64 = 3.1;

/// If the fit is a sharper form of the particles, its log density is higher at its own draws than at
/// them. If it has blurred a thin ridge, it is lower. This is the least margin, in nats.
const LEAST_GAIN: f64 = 0.05;

/// Room for two rows of the dataset in each lane.
///
/// A function that holds one stays out of line. With a frame past 32 KiB and an early return, Rust
/// 1.95 on x86-64 can probe the stack through a register that is still in use.
fn columns<T: Real>() -> [[Lanes<T, LANES>; MAX_COLUMNS]; 2] {
    [[Lanes::ZERO; MAX_COLUMNS]; 2]
}

/// How many numbers [`Abc::refine`] must be lent for a table of `rows` simulations.
pub const fn refinement_len(rows: usize, parameters: usize, summaries: usize) -> usize {
    if parameters > super::MAX_DIMENSION || summaries >= MAX_COLUMNS {
        return 0;
    }
    // Enough however many of the parameters are fixed, though fewer free ones allow more experts.
    let experts = most_experts(rows, 1 + summaries);
    let free = if parameters + summaries > MAX_COLUMNS {
        MAX_COLUMNS - summaries
    } else {
        parameters
    };
    let [frame, scales, likelihood, guide, fitter] = lengths(experts, free, summaries);
    Dataset::<f32>::memory_len(rows, free, summaries)
        .saturating_add(frame + scales + likelihood + guide + fitter)
}

/// The memory of each part but the dataset. The lengths are the same in either precision.
const fn lengths(experts: usize, free: usize, summaries: usize) -> [usize; 5] {
    [
        Frame::<f32>::memory_len(free) + free,
        Scales::<f32>::memory_len(free, summaries),
        Likelihood::<f32>::memory_len(experts, free, free + summaries),
        Mixture::<f32>::memory_len(experts, free),
        Fitter::<f32>::memory_len(experts, free + summaries),
    ]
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
    /// A mixture near the posterior, which most candidates come from.
    guide: Mixture<'a, RealOf<P>>,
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
        let (key, width) = (self.round.key.child(3), layout.free + layout.summaries);
        let experts = most_experts(ledger.table.len, width);
        let [mut frame, scales, likelihood, mut guide, fitter] =
            lengths(experts, layout.free, layout.summaries).map(|len| take(&mut memory, len));
        let frame = Frame::around(&ledger.population, &mut frame).ok_or(Objection::TooFewRows)?;
        let source = Source {
            table: &ledger.table,
            frame,
            observed: self.observed().as_ref(),
            rng: key.stream(0),
        };
        let data = Dataset::new(source, memory);
        if data.len() < 20 * width {
            return Err(Objection::TooFewRows);
        }
        let scales = Scales::fit(&data, &frame, scales);
        let mut fitter = Fitter::new(data, experts, key.stream(1), fitter);
        let mut refined = Refined {
            space: &self.round.space,
            frame,
            likelihood: Likelihood::fit(&mut fitter, scales, experts, likelihood)?,
            guide: Mixture::new(experts, layout.free, &mut guide),
            key: key.child(0),
            thinning: 1,
            objection: None,
        };
        refined.tune(fitter);
        let gain = refined.calibrate(&ledger.population)?;
        let failing = self
            .generation()
            .is_some_and(|last| last.failed.saturating_mul(100) > last.simulations);
        let objections = [
            (self.is_noise_free(), Objection::NoNoise),
            (failing, Objection::Failures),
            (
                refined.likelihood.misfit() > T::of(MOST_MISFIT) || self.conflict().is_some(),
                Objection::Misfit,
            ),
            (
                gain < T::of(LEAST_GAIN) || refined.strays(self),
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
