//! The core's elementary functions, whose bits are the same on every target, unlike libm's.

use agnesi::math;
use duplicate::duplicate_item;

#[duplicate_item(
    name                  T     function   text;
    [agnesi_exp_f32]      [f32] [exp]      [" e to the power x."];
    [agnesi_exp_f64]      [f64] [exp]      [" e to the power x."];
    [agnesi_expm1_f32]    [f32] [exp_m1]   [" exp(x) - 1, accurate near zero."];
    [agnesi_expm1_f64]    [f64] [exp_m1]   [" exp(x) - 1, accurate near zero."];
    [agnesi_log_f32]      [f32] [ln]       [" The natural logarithm."];
    [agnesi_log_f64]      [f64] [ln]       [" The natural logarithm."];
    [agnesi_log1p_f32]    [f32] [ln_1p]    [" log(1 + x), accurate near zero."];
    [agnesi_log1p_f64]    [f64] [ln_1p]    [" log(1 + x), accurate near zero."];
    [agnesi_lgamma_f32]   [f32] [ln_gamma] [" The logarithm of the gamma function."];
    [agnesi_lgamma_f64]   [f64] [ln_gamma] [" The logarithm of the gamma function."];
    [agnesi_sqrt_f32]     [f32] [sqrt]     [" The square root."];
    [agnesi_sqrt_f64]     [f64] [sqrt]     [" The square root."];
)]
#[doc = text]
#[unsafe(no_mangle)]
pub extern "C" fn name(x: T) -> T {
    math::function(x)
}

/// A base that is not negative, to a power.
#[duplicate_item(name T; [agnesi_pow_f32] [f32]; [agnesi_pow_f64] [f64])]
#[unsafe(no_mangle)]
pub extern "C" fn name(base: T, exponent: T) -> T {
    math::powf(base, exponent)
}
