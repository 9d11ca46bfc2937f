//! The models of `abc.c` and `mcmc.c` through the Rust interface, with arrays and full lanes.
//! It prints the digests that they must print.

use agnesi::abc::{self, Abc};
use agnesi::mcmc::{self, Chain, Posterior};
use agnesi::prior::{Independent, Marginal};
use agnesi::{Error, Real, Stream, math};

const OBSERVED: [f64; 4] = [8.0, 4.875, 3.0, 1.75];
const DIGEST_START: u32 = 0x811c_9dc5;

fn digest<T: Real>(start: u32, values: &[T]) -> u32 {
    let bytes = |x: &T| x.to_word().to_le_bytes().into_iter().take(size_of::<T>());
    let add = |digest: u32, byte| (digest ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    values.iter().flat_map(bytes).fold(start, add)
}

fn prior<T: Real>() -> Result<Independent<[Marginal<T>; 2]>, Error> {
    let height = Marginal::uniform(T::ZERO, T::of(20.0))?;
    let rate = Marginal::log_uniform(T::of(0.0625), T::of(4.0))?;
    Ok(Independent::new([height, rate]))
}

fn levels<T: Real>(&[height, rate]: &[T; 2]) -> [T; 4] {
    std::array::from_fn(|t| height * math::exp(-rate * T::from_usize(t)))
}

fn abc<T: Real>() -> Result<u32, Error> {
    let mut memory = vec![T::ZERO; abc::memory_len(128, 2, 4)];
    let settings = abc::Settings::new(128).seed(7).budget(5000);
    let mut abc = Abc::new(prior()?, OBSERVED.map(T::of), settings, &mut memory)?;
    abc.run(|theta: &[T; 2], rng: &mut Stream| levels(theta).map(|x| rng.normal(x, T::of(0.25))))?;
    let particles = abc.particles();
    Ok(particles.fold(DIGEST_START, |sum, p| {
        digest(digest(sum, &[p.weight]), &p.theta)
    }))
}

fn mcmc<T: Real>() -> Result<u32, Error> {
    let prior = prior()?;
    let mut target = Posterior::new(&prior, |theta: &[T; 2]| {
        let errors = OBSERVED
            .into_iter()
            .zip(levels(theta))
            .map(|(y, x)| T::of(y) - x);
        errors.fold(T::ZERO, |sum, error| sum - T::of(8.0) * error * error)
    });
    let mut memory = vec![T::ZERO; mcmc::memory_len(2, 1)];
    let settings = mcmc::Settings::new().seed(7);
    let mut chain = Chain::within(&prior, [T::of(10.0), T::ONE], settings, &mut memory)?;
    (0..2000).try_fold(DIGEST_START, |sum, _| {
        Ok(digest(sum, chain.draw(&mut target)?.point))
    })
}

fn main() -> Result<(), Error> {
    println!("abc float digest {:08x}", abc::<f32>()?);
    println!("abc double digest {:08x}", abc::<f64>()?);
    println!("mcmc float digest {:08x}", mcmc::<f32>()?);
    println!("mcmc double digest {:08x}", mcmc::<f64>()?);
    Ok(())
}
