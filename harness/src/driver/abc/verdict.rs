//! Whether the result of an ABC run can be trusted, and what to do if not.

use agnesi::abc::{Generation, Objection, Stop, Tally};
use agnesi::psis;

use super::{AbcOptions, Refine};
use crate::output::Verdict;
use crate::output::text::{count, figure, percent};

/// Below this, a mean is uncertain by a seventh of the sd, and a 5% quantile rests on two particles.
const SMALLEST_ESS: f64 = 50.0;
/// Pareto k ignores scale, so it can be high among weights that are nearly equal. It counts against
/// a result once uneven weights have cost this share of the population.
const UNEVEN: f64 = 0.5;
/// Beyond this share, failed simulations are likely to have shaped the posterior.
const MOST_FAILURES: f64 = 0.1;

/// The source of the draws, with whatever speaks against refining them.
#[derive(Clone, Copy)]
pub(super) enum Estimator {
    Particles(Option<Objection>),
    Refined(Option<Objection>),
}

impl Estimator {
    pub fn name(self) -> &'static str {
        match self {
            Self::Particles(_) => "particles",
            Self::Refined(_) => "refined",
        }
    }
}

/// What the verdict rests on.
pub(super) struct Evidence<'a> {
    pub options: &'a AbcOptions,
    pub stop: Stop,
    pub last: Generation<f64>,
    pub totals: Tally,
    pub estimator: Estimator,
    pub noise_free: bool,
    /// The name of a summary that the simulations cannot match.
    pub conflict: Option<&'a str>,
}

enum Finding {
    Warning(String),
    Note(String),
}

use Finding::{Note, Warning};

impl Evidence<'_> {
    /// Causes come before their symptoms.
    pub fn verdict(&self) -> Verdict {
        let findings = [
            self.conflict(),
            self.noise(),
            self.failures(),
            self.ending(),
            self.weights(),
            self.refinement(),
        ];
        let mut verdict = Verdict::default();
        for finding in findings.into_iter().flatten() {
            match finding {
                Warning(sentence) => verdict.warnings.push(sentence),
                Note(sentence) => verdict.notes.push(sentence),
            }
        }
        verdict
    }

    fn conflict(&self) -> Option<Finding> {
        self.conflict.map(|summary| {
            Warning(format!(
                "The prior and the data conflict: no simulation comes near the observed value of \
                 {summary}. Check the data and their units, widen the prior, or change the model."
            ))
        })
    }

    fn noise(&self) -> Option<Finding> {
        (self.noise_free && !self.options.has_tolerance()).then(|| {
            Warning(
                "The simulator has no noise, so the posterior is only as wide as the last \
                 tolerance happens to make it. Give a --tolerance that reflects the error in the \
                 data, or add a noise model to the simulator."
                    .to_owned(),
            )
        })
    }

    fn failures(&self) -> Option<Finding> {
        let Tally {
            failed,
            simulations,
            ..
        } = self.totals;
        let overall = failed as f64 / simulations as f64;
        let lately = self.last.failed as f64 / self.last.simulations as f64;
        let sentence = format!(
            "{} of {} simulations failed ({}, and {} of the last generation's). They count as \
             rejections, so the posterior leaves out the parameters where they fail.",
            count(failed),
            count(simulations),
            percent(overall),
            percent(lately),
        );
        (failed > 0).then(|| match overall.max(lately) > MOST_FAILURES {
            true => {
                Warning(sentence + " Mend the simulator, or narrow the prior to where it works.")
            }
            false => Note(sentence),
        })
    }

    fn ending(&self) -> Option<Finding> {
        let (stop, tolerance) = (self.stop, figure(self.last.tolerance));
        let remedy = match stop {
            Stop::Tolerance => return None,
            Stop::Budget => "Raise --budget; with --out, the run goes on from where it is.",
            Stop::Acceptance => "Lower --min-acceptance to go further.",
            Stop::Stalled => {
                "Every particle is at that distance, so more simulations would not help."
            }
            Stop::Collapsed => {
                "The result is the last good population. Use more --particles, or a larger --tolerance."
            }
            Stop::Proposals => {
                "The result is the last good population. Use more --particles or fewer parameters."
            }
        };
        let ended = format!("The run ended at tolerance {tolerance} because {stop}");
        Some(match self.options.tolerance {
            _ if self.last.index == 0 => Warning(format!(
                "{ended}, before it had learnt anything: the particles are draws from the prior. {remedy}"
            )),
            _ if matches!(stop, Stop::Collapsed | Stop::Proposals) => {
                Warning(format!("{ended}. {remedy}"))
            }
            Some(floor) if self.last.tolerance > floor => Warning(format!(
                "{ended}, short of the goal of {}. {remedy}",
                figure(floor)
            )),
            _ if self.last.tolerance <= self.options.tolerance.unwrap_or(0.0) => return None,
            _ if self.is_refined() => return None,
            _ => Note(format!(
                "The run ended because {stop}, at a tolerance that leaves the particles wider than \
                 the exact posterior. {remedy}"
            )),
        })
    }

    fn is_refined(&self) -> bool {
        matches!(self.estimator, Estimator::Refined(_))
    }

    fn refinement(&self) -> Option<Finding> {
        let is_forced = self.options.refine() == Refine::On;
        Some(match self.estimator {
            Estimator::Particles(None) => return None,
            Estimator::Particles(Some(objection)) if is_forced => Warning(format!(
                "The draws could not be refined, because {objection}. They come from the \
                 particles; leave out --refine on to accept that."
            )),
            Estimator::Particles(Some(objection)) => {
                Note(format!("The draws were not refined, because {objection}."))
            }
            Estimator::Refined(None | Some(Objection::NoGain)) => Note(
                "The draws are refined: they come from a likelihood fitted to the simulations, \
                 and carry its error in place of the tolerance's. --refine off gives the particles."
                    .to_owned(),
            ),
            Estimator::Refined(Some(objection)) => Warning(format!(
                "The draws were refined although {objection}. Compare them with those of \
                 --refine off."
            )),
        })
    }

    fn weights(&self) -> Option<Finding> {
        let Generation {
            ess,
            particles,
            tail,
            ..
        } = self.last;
        let remedy = match self.options.classic {
            Some(_) => "Use more --particles with a larger --budget, or --method auto.",
            None => "Raise --budget, or --particles.",
        };
        if ess < SMALLEST_ESS {
            return Some(Warning(format!(
                "The effective sample size (ESS) is only {ess:.1}, and {SMALLEST_ESS} is the least \
                 that describes a posterior. {remedy}"
            )));
        }
        // Refined draws do not rest on the weights.
        if self.is_refined() {
            return None;
        }
        let limit: f64 = psis::threshold(particles);
        let k = tail
            .shape()
            .filter(|&k| k > limit && ess < UNEVEN * particles as f64)?;
        Some(Warning(format!(
            "A few particles carry too much weight (Pareto k is {k:.2}, above {limit:.2}), so the \
             posterior may be too narrow. {remedy}"
        )))
    }
}
