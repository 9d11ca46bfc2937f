//! The exported functions of ABC.

mod report;
mod run;
mod settings;

use core::ffi::c_void;

use duplicate::duplicate_item;

use self::{report::agnesi_abc_report, run::Run, settings::agnesi_abc_settings};
use crate::pointer::{Handle, Output, input, list, read};
use crate::prior::{agnesi_prior_f32, agnesi_prior_f64, joint};
use crate::status::*;
use crate::stream::agnesi_stream;

/// An ABC run, which lives in the caller's memory and needs no freeing.
#[duplicate_item(Sampler; [agnesi_abc_f32]; [agnesi_abc_f64])]
pub struct Sampler;

/// The bytes of memory that a run needs, or 0 if the settings are null or invalid.
#[duplicate_item(
    name                  T;
    [agnesi_abc_size_f32] [f32];
    [agnesi_abc_size_f64] [f64];
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn name(settings: *const agnesi_abc_settings) -> usize {
    // SAFETY: the caller's promise.
    let lengths = unsafe { read(settings) }.and_then(|settings| settings.lengths::<T>());
    lengths.map_or(0, |(own, table)| {
        Handle::<Run<T>>::size(own.saturating_add(table))
    })
}

/// Sets up a run in `memory`, at any alignment, and sets `*abc` to it, or to null on an error.
///
/// The memory must stay in place and untouched while the run is in use. The settings, the prior of
/// each parameter and the observed summaries are copied.
#[duplicate_item(
    name                  Sampler          T     CPrior;
    [agnesi_abc_init_f32] [agnesi_abc_f32] [f32] [agnesi_prior_f32];
    [agnesi_abc_init_f64] [agnesi_abc_f64] [f64] [agnesi_prior_f64];
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn name(
    abc: *mut *mut Sampler,
    settings: *const agnesi_abc_settings,
    priors: *const CPrior,
    observed: *const T,
    memory: *mut c_void,
    size: usize,
) -> agnesi_status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        Output::one(abc)?.write(&[core::ptr::null_mut()]);
        let settings = read(settings)?;
        let (own, table) = settings.lengths::<T>()?;
        let priors = input(priors, settings.parameters, settings.parameters)?;
        let prior = joint(priors.iter().map(|prior| (prior.family, prior.arguments)))?;
        let observed = list(observed, settings.summaries)?;
        let build = |numbers| Run::new(&settings, prior, observed, numbers);
        let handle = Handle::place(memory.cast(), size, own.saturating_add(table), build)?;
        Output::one(abc)?.write(&[handle.cast()]);
        Ok(AgnesiOk)
    })
}

/// Does one bounded piece of the run: a few proposals or weights, or the end of a generation.
///
/// AGNESI_EVALUATE: simulate at `theta`, with random numbers from `stream`, then tell.
/// AGNESI_BUSY: ask again. AGNESI_DONE: the run is over.
#[duplicate_item(
    name                 Sampler          T;
    [agnesi_abc_ask_f32] [agnesi_abc_f32] [f32];
    [agnesi_abc_ask_f64] [agnesi_abc_f64] [f64];
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn name(
    abc: *mut Sampler,
    theta: *mut T,
    len: usize,
    stream: *mut agnesi_stream,
) -> agnesi_status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let run: &mut Run<T> = Handle::open(abc.cast())?;
        run.ask(
            Output::array(theta, len, run.parameters())?,
            Output::one(stream)?,
        )
    })
}

/// Takes the summaries of the simulation that was asked for. A NaN among them marks a failure.
#[duplicate_item(
    name                  Sampler          T;
    [agnesi_abc_tell_f32] [agnesi_abc_f32] [f32];
    [agnesi_abc_tell_f64] [agnesi_abc_f64] [f64];
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn name(abc: *mut Sampler, summaries: *const T, len: usize) -> agnesi_status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let run: &mut Run<T> = Handle::open(abc.cast())?;
        run.tell(input(summaries, len, run.abc.observed().len())?)
    })
}

/// Describes the run so far.
#[duplicate_item(
    name                    Sampler          T;
    [agnesi_abc_report_f32] [agnesi_abc_f32] [f32];
    [agnesi_abc_report_f64] [agnesi_abc_f64] [f64];
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn name(abc: *mut Sampler, report: *mut agnesi_abc_report) -> agnesi_status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let run: &Run<T> = Handle::open(abc.cast())?;
        Output::one(report)?.write(&[agnesi_abc_report::of(run)]);
        Ok(AgnesiOk)
    })
}

/// Each parameter's mean and standard deviation, once a generation has finished.
#[duplicate_item(
    name                     Sampler          T;
    [agnesi_abc_moments_f32] [agnesi_abc_f32] [f32];
    [agnesi_abc_moments_f64] [agnesi_abc_f64] [f64];
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn name(
    abc: *mut Sampler,
    mean: *mut T,
    sd: *mut T,
    len: usize,
) -> agnesi_status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let run: &Run<T> = Handle::open(abc.cast())?;
        let mean = Output::array(mean, len, run.parameters())?;
        let sd = Output::array(sd, len, run.parameters())?;
        run.abc.generation().ok_or(AgnesiOutOfOrder)?;
        mean.write(&run.abc.mean());
        sd.write(&run.abc.sd());
        Ok(AgnesiOk)
    })
}

/// One particle of the population. The weights sum to 1.
#[duplicate_item(
    name                      Sampler          T;
    [agnesi_abc_particle_f32] [agnesi_abc_f32] [f32];
    [agnesi_abc_particle_f64] [agnesi_abc_f64] [f64];
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn name(
    abc: *mut Sampler,
    index: usize,
    weight: *mut T,
    theta: *mut T,
    len: usize,
) -> agnesi_status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let run: &Run<T> = Handle::open(abc.cast())?;
        let (weight, theta) = (
            Output::one(weight)?,
            Output::array(theta, len, run.parameters())?,
        );
        run.abc.generation().ok_or(AgnesiOutOfOrder)?;
        let particle = run.abc.particle(index).ok_or(AgnesiBadArgument)?;
        weight.write(&[particle.weight]);
        theta.write(&particle.theta);
        Ok(AgnesiOk)
    })
}

/// The numbers of scratch space that refinement needs, or 0 if the settings are null or invalid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn agnesi_abc_scratch_len(settings: *const agnesi_abc_settings) -> usize {
    // SAFETY: the caller's promise.
    let settings = unsafe { read(settings) }.and_then(|s| s.checked::<f32>().and(Ok(s)));
    settings.map_or(0, |settings| settings.refinement_len())
}

/// Once a run with a table is over, fits a likelihood to the table and draws from the sharper
/// posterior that it gives. This is one long call.
///
/// `draws` takes `len` numbers: equally weighted draws, one after another. It must not overlap
/// `scratch`. The result is AGNESI_OK, or AGNESI_DOUBTFUL if the particles should be preferred.
#[duplicate_item(
    name                    Sampler          T;
    [agnesi_abc_refine_f32] [agnesi_abc_f32] [f32];
    [agnesi_abc_refine_f64] [agnesi_abc_f64] [f64];
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn name(
    abc: *mut Sampler,
    draws: *mut T,
    len: usize,
    scratch: *mut T,
    scratch_len: usize,
) -> agnesi_status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let run: &Run<T> = Handle::open(abc.cast())?;
        let draws = Output::array(draws, len, len.max(run.parameters()))?;
        run.refine(
            draws,
            Output::array(scratch, scratch_len, run.refinement_len)?,
        )
    })
}
