//! Random numbers for the caller's simulator.

use core::mem::{MaybeUninit, transmute};

use agnesi::{Key, Real, Stream};
use duplicate::duplicate_item;

use crate::pointer::Output;
use crate::status::*;

const SEAL: u64 = u64::from_le_bytes(*b"a stream");

/// A stream of random numbers, which may be copied. It is set by agnesi_abc_ask or
/// agnesi_stream_init, and a draw from one that is null or not yet set is NaN.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct agnesi_stream {
    seal: u64,
    opaque: [MaybeUninit<u64>; 6],
}

impl From<Stream> for agnesi_stream {
    fn from(stream: Stream) -> Self {
        // SAFETY: the sizes are equal, or this would not compile, and the words may hold anything.
        let opaque = unsafe { transmute::<Stream, [MaybeUninit<u64>; 6]>(stream) };
        Self { seal: SEAL, opaque }
    }
}

unsafe fn draw<T: Real>(stream: *mut agnesi_stream, from: impl FnOnce(&mut Stream) -> T) -> T {
    const { assert!(align_of::<Stream>() <= align_of::<u64>()) };
    // SAFETY: the caller's promise, and sealed words hold a `Stream`.
    unsafe {
        match stream.as_mut().filter(|stream| stream.seal == SEAL) {
            Some(stream) => from(&mut *stream.opaque.as_mut_ptr().cast()),
            None => T::NAN,
        }
    }
}

/// Sets a stream to number `index` of a seed, for random numbers outside a run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn agnesi_stream_init(
    stream: *mut agnesi_stream,
    seed: u64,
    index: u64,
) -> agnesi_status {
    status(|| {
        // SAFETY: the caller's promise.
        unsafe { Output::one(stream) }?.write(&[Key::new(seed).stream(index).into()]);
        Ok(AgnesiOk)
    })
}

/// A draw from the named distribution.
#[duplicate_item(
    name                     T     method        argument;
    [agnesi_exponential_f32] [f32] [exponential] [rate];
    [agnesi_exponential_f64] [f64] [exponential] [rate];
    [agnesi_chi_square_f32]  [f32] [chi_square]  [degrees];
    [agnesi_chi_square_f64]  [f64] [chi_square]  [degrees];
    [agnesi_student_t_f32]   [f32] [student_t]   [degrees];
    [agnesi_student_t_f64]   [f64] [student_t]   [degrees];
    [agnesi_poisson_f32]     [f32] [poisson]     [mean];
    [agnesi_poisson_f64]     [f64] [poisson]     [mean];
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn name(stream: *mut agnesi_stream, argument: T) -> T {
    // SAFETY: the caller's promise.
    unsafe { draw(stream, |stream| stream.method(argument)) }
}

/// A draw from the named distribution.
#[duplicate_item(
    name                  T     method     first    second;
    [agnesi_uniform_f32]  [f32] [uniform]  [low]    [high];
    [agnesi_uniform_f64]  [f64] [uniform]  [low]    [high];
    [agnesi_normal_f32]   [f32] [normal]   [mean]   [sd];
    [agnesi_normal_f64]   [f64] [normal]   [mean]   [sd];
    [agnesi_gamma_f32]    [f32] [gamma]    [shape]  [rate];
    [agnesi_gamma_f64]    [f64] [gamma]    [shape]  [rate];
    [agnesi_beta_f32]     [f32] [beta]     [a]      [b];
    [agnesi_beta_f64]     [f64] [beta]     [a]      [b];
    [agnesi_binomial_f32] [f32] [binomial] [trials] [chance];
    [agnesi_binomial_f64] [f64] [binomial] [trials] [chance];
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn name(stream: *mut agnesi_stream, first: T, second: T) -> T {
    // SAFETY: the caller's promise.
    unsafe { draw(stream, |stream| stream.method(first, second)) }
}
