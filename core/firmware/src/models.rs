//! Small models to measure the samplers on.

use agnesi::prior::Uniform;
use agnesi::{Error, Real, Stream, math};

/// The prior of [`gaussian`].
pub fn wide_box<T: Real, const D: usize>() -> Result<Uniform<[T; D]>, Error> {
    Uniform::new([T::of(-10.0); D], [T::of(10.0); D])
}

/// The mean of 50 normal vectors around `theta`.
pub fn gaussian<T: Real, const D: usize>(theta: &[T; D], rng: &mut Stream) -> [T; D] {
    let mut mean = [T::ZERO; D];
    rng.fill_normal(&mut mean);
    for (mean, &theta) in mean.iter_mut().zip(theta) {
        *mean = theta + *mean * T::of(core::f64::consts::SQRT_2 / 10.0);
    }
    mean
}

/// The log density of Student's t with 5 degrees of freedom, in which each coordinate leans on the
/// one before.
pub fn correlated_t<T: Real, const D: usize>(x: &[T; D]) -> T {
    let (mut square, mut before) = (T::ZERO, T::ONE);
    for &value in x {
        let step = value - T::of(0.8) * before;
        (square, before) = (square + step * step, value);
    }
    -T::from_usize(5 + D) / T::of(2.0) * math::ln_1p(square / T::of(5.0))
}
