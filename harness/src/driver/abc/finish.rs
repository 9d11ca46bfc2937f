//! Reads the result out of a sampler that has stopped.

use agnesi::Point;
use agnesi::abc::{Abc, Generation, Stop, refinement_len};
use anyhow::{Context, Result};

use super::journal::Journal;
use super::study::Shape;
use super::verdict::{Estimator, Evidence};
use super::{AbcOptions, DEFAULT_DRAWS, Refine, Study};
use crate::driver::prior::{flatten, plotted_draws};
use crate::driver::{Run, SharedPrior};
use crate::output::{AbcRecord, Draws, GenerationRecord, Outcome, Particles, Sampler};
use crate::report::PLOTTED_DRAWS;

pub(super) fn outcome<P: SharedPrior, S: Point<Real = f64>>(
    run: &Run,
    study: &Study<'_, P, S>,
    options: &AbcOptions,
    abc: &Abc<'_, P, S>,
    stop: Stop,
    journal: Journal,
) -> Result<Outcome> {
    let last = abc
        .generation()
        .context("the run stopped without a population")?;
    let named = |values| Draws::new(study.names.clone(), 1, values);
    // A wish for few rows should not make the table of parameters rough.
    let plenty = options.draws.max(DEFAULT_DRAWS);
    let (estimator, refined) = refine(abc, options, Shape::of(study), plenty);
    let draws = |count| match estimator {
        Estimator::Refined(_) => named(refined[..count * study.names.len()].to_vec()),
        Estimator::Particles(_) => named(flatten(abc.draws(count))),
    };
    let evidence = Evidence {
        options,
        stop,
        last,
        totals: abc.totals(),
        estimator,
        noise_free: abc.is_noise_free(),
        conflict: abc
            .conflict()
            .map(|index| study.summary_names[index].as_str()),
    };
    let simulated = flatten(
        abc.particles()
            .map(|particle| particle.summaries)
            .take(PLOTTED_DRAWS),
    );
    let record = AbcRecord {
        stop: stop.name().to_owned(),
        simulations: abc.totals().simulations,
        failed: abc.totals().failed,
        generations: journal.history.len(),
        tolerance: last.tolerance,
        ess: last.ess,
        estimator: estimator.name().to_owned(),
        history: journal.history.iter().map(generation_record).collect(),
        particles: particles(abc),
        observed: study.observed.as_ref().to_vec(),
        simulated: Some(Draws::new(study.summary_names.clone(), 1, simulated)),
    };
    let run = run.clone().show("particles", journal.particles);
    let mut outcome = run.outcome(
        options.method(),
        draws(options.draws),
        evidence.verdict(),
        Sampler::Abc(record),
    );

    if options.draws < plenty {
        outcome.parameters = draws(plenty).parameters();
    }
    if run.out.is_some() {
        outcome.prior_draws = plotted_draws(&study.names, &study.prior, run.seed);
    }
    Ok(outcome)
}

/// Chooses the estimator, and makes `count` draws if it is the refined one.
fn refine<P: SharedPrior, S: Point<Real = f64>>(
    abc: &Abc<'_, P, S>,
    options: &AbcOptions,
    shape: Shape,
    count: usize,
) -> (Estimator, Vec<f64>) {
    if options.refine() == Refine::Off {
        return (Estimator::Particles(None), Vec::new());
    }
    let mut memory = vec![0.0; refinement_len(shape.table_rows(), shape.free, shape.summaries)];
    let objection = match abc.refine(&mut memory) {
        Ok(fit) if fit.objection().is_none() || options.refine() == Refine::On => {
            return (
                Estimator::Refined(fit.objection()),
                flatten(fit.draws().take(count)),
            );
        }
        Ok(fit) => fit.objection(),
        Err(objection) => Some(objection),
    };
    (Estimator::Particles(objection), Vec::new())
}

fn particles<P: SharedPrior, S: Point<Real = f64>>(abc: &Abc<'_, P, S>) -> Particles {
    let mut particles = Particles::default();
    for particle in abc.particles() {
        particles.weights.push(particle.weight);
        particles.distances.push(particle.distance);
        particles.values.extend_from_slice(particle.theta.as_ref());
    }
    particles
}

fn generation_record(generation: &Generation<f64>) -> GenerationRecord {
    GenerationRecord {
        tolerance: generation.tolerance,
        simulations: generation.total_simulations,
        acceptance: generation.acceptance(),
        particles: generation.particles,
        ess: generation.ess,
        pareto_k: generation.tail.shape(),
    }
}
