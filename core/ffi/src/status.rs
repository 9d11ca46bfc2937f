//! What a call returns.

use core::ffi::c_char;

use agnesi::Error;

/// The outcome of a call. Errors are negative. A call that is refused for its arguments or for its
/// order changes nothing.
#[repr(i32)]
#[derive(Clone, Copy)]
pub enum agnesi_status {
    /// The call did what it says.
    AgnesiOk = 0,
    /// Simulate, or compute the log likelihood, at the parameters, and tell the result.
    AgnesiEvaluate = 1,
    /// The sampler did some work of its own. Ask again.
    AgnesiBusy = 2,
    /// The parameters are a draw from the posterior.
    AgnesiDraw = 3,
    /// The run is over.
    AgnesiDone = 4,
    /// The refined draws were written, but the run's checks prefer the particles.
    AgnesiDoubtful = 5,
    /// A pointer is null.
    AgnesiNullPointer = -1,
    /// An array is shorter than the call needs.
    AgnesiShortBuffer = -2,
    /// The memory is smaller than the size function says.
    AgnesiShortMemory = -3,
    /// Two asks in a row, a tell without an ask, or a result read before there is one.
    AgnesiOutOfOrder = -4,
    /// The handle did not come from this sampler's init, or its memory has been moved or cleared.
    AgnesiBadHandle = -5,
    /// A prior has an unknown family or an argument out of range.
    AgnesiBadPrior = -6,
    /// A setting, count, index or observed summary is out of range.
    AgnesiBadArgument = -7,
    /// There are more parameters or summaries than agnesi_capacity().
    AgnesiOverCapacity = -8,
    /// The chain's start has no density.
    AgnesiBadStart = -9,
    /// Too few simulations gave finite summaries to make a first population.
    AgnesiNoPopulation = -10,
    /// No likelihood could be fitted to the table, so there are no refined draws.
    AgnesiNoFit = -11,
}

pub use agnesi_status::*;

pub type Outcome<T = agnesi_status> = Result<T, agnesi_status>;

/// Lets the body of an exported function use `?`.
#[inline(always)]
pub fn status(body: impl FnOnce() -> Outcome) -> agnesi_status {
    body().unwrap_or_else(|error| error)
}

impl From<Error> for agnesi_status {
    fn from(error: Error) -> Self {
        match error {
            Error::Memory { .. } => AgnesiShortMemory,
            Error::NoPopulation { .. } => AgnesiNoPopulation,
            Error::OutOfOrder => AgnesiOutOfOrder,
            _ => AgnesiBadArgument,
        }
    }
}

/// A status in words, in a string that lives for ever.
#[unsafe(no_mangle)]
pub extern "C" fn agnesi_status_text(status: i32) -> *const c_char {
    let texts = [
        (AgnesiOk, c"ok"),
        (AgnesiEvaluate, c"evaluate the model and tell the result"),
        (AgnesiBusy, c"ask again"),
        (AgnesiDraw, c"a draw"),
        (AgnesiDone, c"the run is over"),
        (AgnesiDoubtful, c"prefer the particles to these draws"),
        (AgnesiNullPointer, c"a pointer is null"),
        (AgnesiShortBuffer, c"an array is too short"),
        (AgnesiShortMemory, c"the memory is too small"),
        (AgnesiOutOfOrder, c"a call is out of order"),
        (AgnesiBadHandle, c"the handle is not this sampler's"),
        (AgnesiBadPrior, c"a prior is invalid"),
        (AgnesiBadArgument, c"a setting or argument is out of range"),
        (AgnesiOverCapacity, c"too many parameters or summaries"),
        (AgnesiBadStart, c"the start has no density"),
        (AgnesiNoPopulation, c"too few simulations succeeded"),
        (AgnesiNoFit, c"no likelihood could be fitted"),
    ];
    let found = texts.into_iter().find(|&(code, _)| code as i32 == status);
    found.map_or(c"unknown status", |(_, text)| text).as_ptr()
}
