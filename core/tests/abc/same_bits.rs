//! How the work is divided and compiled never changes a bit.

use agnesi::abc::{Abc, Classic, Generation, Kernel, Settings};
use agnesi::prior::{Prior, Uniform};
use agnesi::simd::{self, InstructionSet};
use agnesi::{Point, Real, Stream};

use crate::{cube, gaussian, set_up, with_table};

type Outcome<T> = (Option<Generation<T>>, Vec<u64>);

fn methods<T: Real>() -> [Settings<'static, T>; 4] {
    let classic = |kernel| {
        Settings::classic(
            151,
            Classic {
                kernel,
                psis: true,
                ..Classic::default()
            },
        )
    };
    [
        classic(Kernel::Cauchy),
        classic(Kernel::Normal),
        classic(Kernel::StudentT(T::of(3.0))),
        Settings::new(400).budget(15_000),
    ]
}

fn outcome<T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T>>(
    abc: &Abc<'_, P, S>,
) -> Outcome<T> {
    let numbers = abc
        .particles()
        .flat_map(|p| [&[p.weight, p.distance], p.theta.as_ref()].concat());
    (abc.generation(), numbers.map(T::to_word).collect())
}

fn start<T: Real>(settings: Settings<'static, T>) -> Abc<'static, Uniform<[T; 4]>, [T; 4]> {
    with_table(set_up(cube(10.0), [T::ONE; 4], settings), 3000)
}

fn run<T: Real, const L: usize>(settings: Settings<'static, T>, step: u32) -> Outcome<T> {
    let mut abc = start(settings);
    let mut batch = abc.round().batch::<L>();
    while abc
        .advance(&mut gaussian, &mut batch, step)
        .unwrap()
        .is_none()
    {}
    outcome(&abc)
}

fn check_lanes_and_instructions<T: Real>() {
    for settings in methods::<T>() {
        let expected = run::<T, 1>(settings, 1);
        assert!(expected.0.unwrap().index > 5);
        for instructions in InstructionSet::ALL {
            simd::limit(instructions);
            assert_eq!(run::<T, 3>(settings, 7), expected);
            assert_eq!(run::<T, 16>(settings, u32::MAX), expected);
        }
        assert_ne!(run::<T, 16>(settings.seed(2), u32::MAX), expected);
    }
}

/// One test, because the limit on instructions is shared by the whole process.
#[test]
fn lane_width_step_size_and_instruction_set_do_not_change_the_bits() {
    check_lanes_and_instructions::<f32>();
    check_lanes_and_instructions::<f64>();
}

#[test]
fn a_dimension_known_only_at_run_time_does_not_change_the_bits() {
    type List = heapless::Vec<f64, 9>;
    let list = |value| List::from_array([value; 4]);
    let simulate = |theta: &List, rng: &mut Stream| {
        List::from_array(gaussian::<f64, 4>(&theta[..].try_into().unwrap(), rng))
    };
    for settings in methods() {
        let mut abc = with_table(
            set_up(
                Uniform::new(list(-10.0), list(10.0)).unwrap(),
                list(1.0),
                settings,
            ),
            3000,
        );
        abc.run(simulate).unwrap();
        assert_eq!(outcome(&abc), run::<f64, 16>(settings, u32::MAX));
    }
}

#[cfg(feature = "checkpoint")]
mod resuming {
    use agnesi::checkpoint::{self, Checkpoint, Error, Save};

    use super::*;

    fn save(abc: &impl Save) -> Vec<u8> {
        let mut bytes = Vec::new();
        checkpoint::write(b"", abc, |piece: &[u8]| {
            bytes.extend(piece);
            Ok(())
        })
        .unwrap();
        bytes
    }

    #[test]
    fn at_any_step_does_not_change_the_bits() {
        for settings in methods::<f64>() {
            let mut abc = start(settings);
            while abc
                .advance(&mut gaussian, &mut abc.round().batch::<16>(), 140)
                .unwrap()
                .is_none()
            {
                let bytes = save(&abc);
                abc = start(settings);
                Checkpoint::open(&bytes).unwrap().restore(&mut abc).unwrap();
            }
            assert_eq!(outcome(&abc), run::<f64, 16>(settings, u32::MAX));
        }
    }

    #[test]
    fn goes_on_with_a_larger_budget_and_refuses_other_changes() {
        for settings in methods::<f64>() {
            let mut short = start(settings.budget(5000));
            short.run(gaussian).unwrap();
            let bytes = save(&short);
            let restore = |settings| {
                let mut abc = start(settings);
                Checkpoint::open(&bytes)
                    .unwrap()
                    .restore(&mut abc)
                    .map(|()| abc)
            };
            assert_eq!(
                restore(settings.seed(9)).err(),
                Some(Error::Different("settings"))
            );
            assert_eq!(
                restore(settings.budget(4999)).err(),
                Some(Error::Different("budget"))
            );
            let mut long = restore(settings.budget(15_000)).unwrap();
            long.run(gaussian).unwrap();
            assert_eq!(long.totals().simulations, 15_000);
            assert!(long.sd()[0] < short.sd()[0]);
        }
    }
}
