//! The exported functions of MCMC.

mod run;
mod settings;

use core::ffi::c_void;

use duplicate::duplicate_item;

use self::run::{Run, agnesi_mcmc_report};
use self::settings::agnesi_mcmc_settings;
use crate::pointer::{Handle, Output, input, list, read};
use crate::prior::{agnesi_prior_f32, agnesi_prior_f64, joint};
use crate::status::*;

/// A Markov chain, which lives in the caller's memory and needs no freeing.
#[duplicate_item(Sampler; [agnesi_mcmc_f32]; [agnesi_mcmc_f64])]
pub struct Sampler;

/// The bytes of memory that a chain needs, or 0 if the settings are null or invalid.
#[duplicate_item(
    name                   T;
    [agnesi_mcmc_size_f32] [f32];
    [agnesi_mcmc_size_f64] [f64];
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn name(settings: *const agnesi_mcmc_settings) -> usize {
    // SAFETY: the caller's promise.
    let numbers = unsafe { read(settings) }.and_then(|settings| settings.memory_len::<T>());
    numbers.map_or(0, Handle::<Run<T>>::size)
}

/// Sets up a chain in `memory`, at any alignment, and sets `*chain` to it, or to null on an error.
///
/// The memory must stay in place and untouched while the chain is in use. The settings, and the
/// prior and start of each parameter, are copied.
#[duplicate_item(
    name                   Sampler           T     CPrior;
    [agnesi_mcmc_init_f32] [agnesi_mcmc_f32] [f32] [agnesi_prior_f32];
    [agnesi_mcmc_init_f64] [agnesi_mcmc_f64] [f64] [agnesi_prior_f64];
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn name(
    chain: *mut *mut Sampler,
    settings: *const agnesi_mcmc_settings,
    priors: *const CPrior,
    start: *const T,
    memory: *mut c_void,
    size: usize,
) -> agnesi_status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        Output::one(chain)?.write(&[core::ptr::null_mut()]);
        let settings = read(settings)?;
        let numbers = settings.memory_len::<T>()?;
        let priors = input(priors, settings.parameters, settings.parameters)?;
        let prior = joint(priors.iter().map(|prior| (prior.family, prior.arguments)))?;
        let start = list(start, settings.parameters)?;
        let build = |numbers| Run::new(settings.checked()?, prior, start, numbers);
        let handle = Handle::place(memory.cast(), size, numbers, build)?;
        Output::one(chain)?.write(&[handle.cast()]);
        Ok(AgnesiOk)
    })
}

/// Does one bounded piece of the chain's work.
///
/// AGNESI_EVALUATE: tell the log likelihood at `theta`, which the prior allows.
/// AGNESI_DRAW: `theta` is the next draw; warm-up gives none. AGNESI_BUSY: ask again.
#[duplicate_item(
    name                  Sampler           T;
    [agnesi_mcmc_ask_f32] [agnesi_mcmc_f32] [f32];
    [agnesi_mcmc_ask_f64] [agnesi_mcmc_f64] [f64];
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn name(chain: *mut Sampler, theta: *mut T, len: usize) -> agnesi_status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let run: &mut Run<T> = Handle::open(chain.cast())?;
        run.ask(Output::array(theta, len, run.parameters())?)
    })
}

/// Takes the log likelihood that was asked for. NaN and both infinities count as no density, which
/// at the start is AGNESI_BAD_START.
#[duplicate_item(
    name                   Sampler           T;
    [agnesi_mcmc_tell_f32] [agnesi_mcmc_f32] [f32];
    [agnesi_mcmc_tell_f64] [agnesi_mcmc_f64] [f64];
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn name(chain: *mut Sampler, log_likelihood: T) -> agnesi_status {
    // SAFETY: the caller's promise.
    status(|| unsafe { Handle::<Run<T>>::open(chain.cast()) }?.tell(log_likelihood))
}

/// Describes the chain so far.
#[duplicate_item(
    name                     Sampler           T;
    [agnesi_mcmc_report_f32] [agnesi_mcmc_f32] [f32];
    [agnesi_mcmc_report_f64] [agnesi_mcmc_f64] [f64];
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn name(
    chain: *mut Sampler,
    report: *mut agnesi_mcmc_report,
) -> agnesi_status {
    // SAFETY: the caller's promise.
    status(|| unsafe {
        let run: &Run<T> = Handle::open(chain.cast())?;
        Output::one(report)?.write(&[run.report()]);
        Ok(AgnesiOk)
    })
}
