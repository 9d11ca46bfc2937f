//! A program to link, not to run: it calls the samplers with inputs that the optimiser cannot see.
//!
//! With `--features forbid-panics` it links only if no panic can be reached. It has no allocator,
//! so it also links only if nothing allocates. Either `control-` feature must break the build.
#![no_std]
#![no_main]

use core::hint::black_box;

use agnesi::abc::{self, Abc, Classic};
use agnesi::checkpoint::{self, Checkpoint, Restore, Save};
use agnesi::diagnostics::{Diagnoser, Running};
use agnesi::mcmc::{self, Chain, Posterior};
use agnesi::prior::{Independent, Marginal, Prior, Uniform};
use agnesi::{Error, Point, Real, Stream, psis};

#[cfg(feature = "control-allocation")]
extern crate alloc;

agnesi_firmware::entry!(everything);

fn everything() -> Result<(), Error> {
    #[cfg(feature = "control-panic")]
    black_box([0u8; 4][black_box(4)]);
    #[cfg(feature = "control-allocation")]
    black_box(alloc::boxed::Box::new(0u8));

    in_precision::<f32>()?;
    in_precision::<f64>()
}

fn in_precision<T: Real>() -> Result<(), Error> {
    let array = black_box([T::ZERO; 3]);
    let list = black_box(heapless::Vec::<T, 8>::new());
    diagnostics::<T>()?;
    let marginals = marginals::<T>()?;
    samplers(Independent::new(black_box([marginals[0]; 3])), array)?;
    samplers(Uniform::new(black_box(array), black_box(array))?, array)?;
    samplers(
        Independent::new(black_box(heapless::Vec::<Marginal<T>, 8>::new())),
        list,
    )
}

fn marginals<T: Real>() -> Result<[Marginal<T>; 11], Error> {
    let x = || black_box(T::ONE);
    Ok(black_box([
        Marginal::uniform(x(), x())?,
        Marginal::log_uniform(x(), x())?,
        Marginal::integer_uniform(x(), x())?,
        Marginal::fixed(x())?,
        Marginal::normal(x(), x())?,
        Marginal::log_normal(x(), x())?,
        Marginal::exponential(x())?,
        Marginal::gamma(x(), x())?,
        Marginal::beta(x(), x())?,
        Marginal::student_t(x(), x(), x())?,
        Marginal::half_cauchy(x())?,
    ]))
}

fn save_and_restore(sampler: &mut (impl Save + Restore)) {
    if cfg!(feature = "write-checkpoints") {
        let sink = |bytes: &[u8]| black_box((bytes, Ok(()))).1;
        let _ = black_box(checkpoint::write(memory(), sampler, sink));
    }
    let _ = black_box(Checkpoint::open(memory()).and_then(|saved| saved.restore(sampler)));
}

fn diagnostics<T: Real>() -> Result<(), Error> {
    let count = || black_box(1);
    black_box(Diagnoser::new(count(), count(), memory())?.diagnose::<T>(memory())?);
    let mut running = Running::<T>::new(count(), memory())?;
    running.push(memory());
    black_box((
        running.covariance(count(), count()),
        running.mean_squared_jump(),
    ));
    black_box(psis::smooth::<T>(memory(), memory())?);
    Ok(())
}

/// A slice whose address and length are both unknown.
fn memory<T>() -> &'static mut [T] {
    black_box(&mut [])
}

fn samplers<T: Real, V: Point<Real = T>>(
    prior: impl Prior<Point = V>,
    point: V,
) -> Result<(), Error> {
    let settings = black_box(mcmc::Settings::new());
    let mut chain = match black_box(true) {
        true => Chain::new(point.clone(), settings, memory())?,
        false => Chain::within(&prior, point.clone(), settings, memory())?,
    };
    let chain = black_box(&mut chain);
    let mut target = Posterior::new(&prior, |x: &V| black_box((x, T::ZERO)).1);
    black_box(chain.draw(&mut target)?.acceptance());
    black_box((chain.ask(), ()));
    chain.tell()?;
    chain.move_to(&point, black_box(T::ZERO))?;
    black_box(chain.report());
    save_and_restore(chain);

    let settings = match black_box(true) {
        true => abc::Settings::new(1),
        false => abc::Settings::classic(1, Classic::default()),
    };
    let simulate = |theta: &V, rng: &mut Stream| {
        let x = || black_box(T::ONE);
        black_box([
            rng.poisson(x()),
            rng.binomial(x(), x()),
            rng.chi_square(x()),
        ]);
        rng.fill_normal::<T>(memory());
        black_box(theta.clone())
    };
    let mut abc = Abc::new(prior, point, black_box(settings), memory())?.with_table(memory())?;
    let abc = black_box(&mut abc);
    let mut batch = abc.round().batch::<4>();
    abc.advance(&mut { simulate }, black_box(&mut batch), black_box(1))?;
    abc.run(simulate)?;
    save_and_restore(abc);
    black_box((abc.mean(), abc.sd(), abc.conflict()));
    black_box(abc.particle(black_box(1)));
    if let Ok(refined) = abc.refine(memory()) {
        black_box((refined.objection(), refined.draws().nth(black_box(1))));
    }
    abc.draws(black_box(1)).for_each(|draw| _ = black_box(draw));
    Ok(())
}
