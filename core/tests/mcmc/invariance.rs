//! Every move keeps the target's law, however wrong its map: chains that start at exact draws are
//! still at exact draws five steps later.

use agnesi::mcmc::{Balance, Chain, Method, Move, Settings, Shape, Steps};
use agnesi::{Real, Stream, math};
use statrs::distribution::{ContinuousCDF, FisherSnedecor, StudentsT};

use crate::support::{
    assert_share, funnel, in_both_precisions, memory, normal, radius, student_t, take,
};

const NU: f64 = 3.0;
/// No map in these tests is centred here.
const CENTRE: [f64; 3] = [1.0, -0.5, 0.25];

fn centred<T: Real>(x: &[T; 3]) -> [T; 3] {
    [0, 1, 2].map(|i| x[i] - T::of(CENTRE[i]))
}

/// Returns the kinds of move that it has checked.
fn assert_invariant<T: Real>(chain: &mut Chain<'_, [T; 3]>, starts: usize) -> Vec<Move> {
    let mut target = |x: &[T; 3]| student_t(NU, &centred(x));
    // Uses up any candidates that were evaluated under another density.
    take(chain, 40, target);
    let mut stream = Stream::new(2);
    let mut ends = Vec::new();
    let mut moved = 0;
    for _ in 0..if T::BITS == 32 { starts / 5 } else { starts } {
        let spread = (NU / stream.chi_square(NU)).sqrt();
        let start = CENTRE.map(|centre| T::of(stream.normal(centre, spread)));
        chain.move_to(&start, target(&start)).unwrap();
        for _ in 0..4 {
            chain.draw(&mut target).unwrap();
        }
        let end = chain.draw(&mut target).unwrap();
        moved += usize::from(*end.point != start);
        ends.push((end.kind, centred(end.point)));
    }
    assert!(
        moved > ends.len() / 4,
        "a chain that stays put proves nothing"
    );
    let mut kinds = vec![Move::Independent, Move::Local, Move::Flat];
    kinds.retain(|&kind| ends.iter().any(|end| end.0 == kind));
    for &kind in &kinds {
        let ends: Vec<_> = ends
            .iter()
            .filter(|end| end.0 == kind)
            .map(|end| end.1)
            .collect();
        for share in [0.01, 0.5, 0.99] {
            let exact_radius =
                (3.0 * FisherSnedecor::new(3.0, NU).unwrap().inverse_cdf(share)).sqrt();
            let exact_value = StudentsT::new(0.0, 1.0, NU).unwrap().inverse_cdf(share);
            assert_share(&ends, 1.0, share, |x| radius(x) < exact_radius);
            assert_share(&ends, 1.0, share, |x| x[0].to_f64() < exact_value);
            assert_share(&ends, 1.0, share, |x| x[2].to_f64() < exact_value);
        }
    }
    kinds
}

fn assert_plain_invariant<T: Real>(settings: Settings<T>, starts: usize) {
    let mut memory = memory();
    let settings = settings.step(T::of(0.7)).tuning(0);
    assert_invariant(
        &mut Chain::new([T::ZERO; 3], settings, &mut memory).unwrap(),
        starts,
    );
}

fn one_try<T: Real>() {
    for settings in [
        Settings::<T>::new().method(Method::Smtm),
        Settings::new().method(Method::Rwm),
        Settings::new().method(Method::Rwm).steps(Steps::Cauchy),
    ] {
        assert_plain_invariant(settings, 300_000);
    }
}

fn several_tries<T: Real>() {
    for method in [Method::Smtm, Method::Mtm] {
        for balance in [Balance::Local, Balance::Global] {
            assert_plain_invariant(
                Settings::<T>::new()
                    .method(method)
                    .balance(balance)
                    .tries(3),
                100_000,
            );
        }
    }
}

fn more_tries_than_a_batch_holds<T: Real>() {
    assert_plain_invariant(Settings::<T>::new().method(Method::Smtm).tries(20), 30_000);
}

/// Warms up on `other`, and then changes the target under the chain.
fn assert_learnt_invariant<T: Real>(
    shape: Shape,
    tries: u32,
    other: impl Fn(&[T; 3]) -> T,
) -> Vec<Move> {
    let mut memory = memory();
    let mut chain = Chain::new([T::ZERO; 3], Settings::new().tries(tries), &mut memory).unwrap();
    take(&mut chain, 1, other);
    assert!(chain.report().shape >= shape);
    assert_invariant(&mut chain, 300_000 / tries as usize)
}

fn learnt_maps<T: Real>() {
    assert_learnt_invariant::<T>(Shape::Elliptical, 3, |x| {
        normal(&[x[0], x[1] - x[0] * T::of(0.5), x[2]])
    });
    assert_learnt_invariant::<T>(Shape::Skewed, 1, |x| {
        x.iter().map(|&x| x - math::exp(x)).sum()
    });
    assert_learnt_invariant::<T>(Shape::Curved, 1, |&[v, a, b]| {
        funnel(0, &[v, a - v * v * T::of(0.1), b]) + normal(&[(b - T::ONE) * T::of(0.25)])
    });
}

fn the_moves_of_a_map_that_fits_badly<T: Real>() {
    let cube = |x: &[T; 3]| {
        if x.iter().all(|x| x.abs() < T::of(2.0)) {
            T::ZERO
        } else {
            T::NAN
        }
    };
    assert_eq!(
        assert_learnt_invariant(Shape::Elliptical, 1, cube),
        [Move::Independent, Move::Local, Move::Flat]
    );
}

in_both_precisions!(
    one_try,
    several_tries,
    more_tries_than_a_batch_holds,
    learnt_maps,
    the_moves_of_a_map_that_fits_badly
);
