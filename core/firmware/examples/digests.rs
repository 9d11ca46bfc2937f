//! Seeded runs of both samplers in both precisions, each boiled down to a digest of its bits.
//!
//! `tests/targets.sh` compares what this prints on every target. The `small` runs fit 16 KiB.
#![no_std]
#![no_main]

use agnesi::abc::{self, Abc, Classic, Kernel};
use agnesi::mcmc::{self, Chain, Method, Posterior};
use agnesi::prior::{Independent, Marginal};
use agnesi::{Error, Real, Stream, math};
use agnesi_firmware::{models, println};

const IS_CORTEX_M0: bool = cfg!(all(target_os = "none", target_abi = "eabi"));

agnesi_firmware::entry!(print_digests);

fn print_digests() -> Result<(), Error> {
    runs::<f32>()?;
    runs::<f64>()
}

fn runs<T: Real>() -> Result<(), Error> {
    let show = |size: &str, name: &str, digest: Digest| {
        println!("{size} f{} {name} {:016x}", T::BITS, digest.0)
    };
    let classic = |particles, kernel, psis| {
        abc::Settings::classic(
            particles,
            Classic {
                kernel,
                psis,
                ..Classic::default()
            },
        )
    };
    let smtm = mcmc::Settings::new().method(Method::Smtm).tries(3);

    show(
        "small",
        "abc-classic-psis",
        gaussian::<T, 2, SMALL_ABC>(classic(48, Kernel::Cauchy, true))?,
    );
    show(
        "small",
        "abc-default",
        gaussian::<T, 2, SMALL_ABC>(abc::Settings::new(48))?,
    );
    show("small", "mcmc-smtm", student::<T, 2, SMALL_CHAIN>(smtm)?);
    show(
        "small",
        "mcmc-default",
        student::<T, 2, SMALL_CHAIN>(mcmc::Settings::new())?,
    );
    if !IS_CORTEX_M0 {
        show(
            "large",
            "abc-classic-normal",
            gaussian::<T, 5, LARGE_ABC>(classic(200, Kernel::Normal, false))?,
        );
        show(
            "large",
            "abc-default",
            gaussian::<T, 5, LARGE_ABC>(abc::Settings::new(200))?,
        );
        show("large", "abc-refined", awkward::<T>()?);
        show("large", "abc-refined-spread", unknown_spread::<T>()?);
        show(
            "large",
            "mcmc-default",
            student::<T, 10, LARGE_CHAIN>(mcmc::Settings::new())?,
        );
        show("large", "mcmc-bounded-tempered", bounded::<T>()?);
    }
    Ok(())
}

const SMALL_ABC: usize = abc::memory_len(48, 2, 2);
const LARGE_ABC: usize = abc::memory_len(200, 5, 5);
const SMALL_CHAIN: usize = mcmc::memory_len(2, 1);
const LARGE_CHAIN: usize = mcmc::memory_len(10, 1);

/// FNV-1a, a word at a time, with a rotation so that high bits reach the low ones.
struct Digest(u64);

impl Digest {
    fn new() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }

    fn add<T: Real>(&mut self, values: &[T]) {
        for value in values {
            self.0 = (self.0 ^ value.to_word())
                .wrapping_mul(0x0100_0000_01b3)
                .rotate_left(29);
        }
    }
}

// Each run is kept out of line, so that only one run's memory is on the stack at a time.
#[inline(never)]
fn gaussian<T: Real, const D: usize, const LEN: usize>(
    settings: abc::Settings<'static, T>,
) -> Result<Digest, Error> {
    let mut memory = [T::ZERO; LEN];
    let mut abc = Abc::new(
        models::wide_box()?,
        [T::of(0.5); D],
        settings.seed(7),
        &mut memory,
    )?;
    abc.run(models::gaussian::<T, D>)?;
    let mut digest = Digest::new();
    for particle in abc.particles() {
        digest.add(&[particle.weight, particle.distance]);
        digest.add(&particle.theta);
    }
    Ok(digest)
}

/// Log-scale, gamma and integer priors, discrete summaries, failures, the learnt distance and
/// refinement.
fn awkward<T: Real>() -> Result<Digest, Error> {
    let prior = Independent::new([
        Marginal::log_uniform(T::of(0.1), T::of(100.0))?,
        Marginal::gamma(T::of(2.0), T::ONE)?,
        Marginal::integer_uniform(T::ONE, T::of(60.0))?,
    ]);
    let simulate = |&[rate, shift, trials]: &[T; 3], rng: &mut Stream| {
        let noisy_shift = shift + T::of(0.1) * rng.student_t(T::of(4.0));
        [
            rng.poisson(rate),
            math::ln(noisy_shift),
            rng.binomial(trials, T::of(0.7)),
            rng.exponential(T::ONE),
        ]
    };
    refined(prior, [30.0, 0.5, 20.0, 1.0], simulate)
}

/// Noise that depends on a parameter, which refinement divides out.
fn unknown_spread<T: Real>() -> Result<Digest, Error> {
    let prior = Independent::new([Marginal::uniform(T::of(-3.0), T::of(3.0))?; 3]);
    let simulate = |&[a, b, ln_sd]: &[T; 3], rng: &mut Stream| {
        [a, a, b, b].map(|mean| rng.normal(mean, math::exp(ln_sd)))
    };
    refined(prior, [0.3, -0.2, 1.0, 1.4], simulate)
}

#[inline(never)]
fn refined<T: Real>(
    prior: Independent<[Marginal<T>; 3]>,
    observed: [f64; 4],
    simulate: fn(&[T; 3], &mut Stream) -> [T; 4],
) -> Result<Digest, Error> {
    let mut memory = [T::ZERO; abc::memory_len(200, 3, 4)];
    let mut table = [T::ZERO; abc::table_len(2000, 3, 4)];
    let settings = abc::Settings::new(200).budget(8000);
    let mut abc =
        Abc::new(prior, observed.map(T::of), settings, &mut memory)?.with_table(&mut table)?;
    abc.run(simulate)?;
    let mut digest = Digest::new();
    abc.draws(500).for_each(|draw| digest.add(&draw));
    let mut memory = [T::ZERO; abc::refinement_len(2000, 3, 4)];
    let refined = abc.refine(&mut memory).expect("this model can be refined");
    refined.draws().take(100).for_each(|draw| digest.add(&draw));
    Ok(digest)
}

#[inline(never)]
fn student<T: Real, const D: usize, const LEN: usize>(
    settings: mcmc::Settings<T>,
) -> Result<Digest, Error> {
    let mut memory = [T::ZERO; LEN];
    let mut chain = Chain::new([T::ZERO; D], settings.seed(7), &mut memory)?;
    digest_draws(&mut chain, models::correlated_t::<T, D>)
}

#[inline(never)]
fn bounded<T: Real>() -> Result<Digest, Error> {
    let prior = Independent::new([
        Marginal::beta(T::of(2.0), T::of(3.0))?,
        Marginal::half_cauchy(T::ONE)?,
        Marginal::integer_uniform(T::ONE, T::of(9.0))?,
    ]);
    let mut memory = [T::ZERO; mcmc::memory_len(3, 3)];
    let settings = mcmc::Settings::new().temperatures(3);
    let mut chain = Chain::within(&prior, [0.5, 1.0, 3.0].map(T::of), settings, &mut memory)?;
    digest_draws(
        &mut chain,
        Posterior::new(&prior, models::correlated_t::<T, 3>),
    )
}

fn digest_draws<T: Real, const D: usize>(
    chain: &mut Chain<'_, [T; D]>,
    mut target: impl mcmc::Target<[T; D]>,
) -> Result<Digest, Error> {
    let mut digest = Digest::new();
    for _ in 0..500 {
        digest.add(chain.draw(&mut target)?.point);
    }
    Ok(digest)
}
