use agnesi::math;
use proptest::prelude::*;

macro_rules! agrees_with_libm {
    ($module:ident, $float:ident, $largest_exponent:expr) => {
        mod $module {
            use super::*;

            type Libm = libm::Libm<$float>;
            type Function = fn($float) -> $float;

            const PAIRS: [(&str, Function, Function); 7] = [
                ("exp", math::exp, Libm::exp),
                ("ln", math::ln, Libm::log),
                ("ln_1p", math::ln_1p, Libm::log1p),
                ("exp_m1", math::exp_m1, Libm::expm1),
                ("asinh", math::asinh, Libm::asinh),
                ("sqrt", math::sqrt, Libm::sqrt),
                ("round", math::round, Libm::rint),
            ];

            fn check(x: $float) {
                for (name, ours, theirs) in PAIRS {
                    let (ours, theirs) = (ours(x), theirs(x));
                    let close = ours == theirs || ours.to_bits().abs_diff(theirs.to_bits()) <= 4;
                    assert!(
                        close || (ours.is_nan() && theirs.is_nan()),
                        "{name}({x:e}) = {ours:e}, not {theirs:e}"
                    );
                }
            }

            #[test]
            fn at_the_edges() {
                let subnormal = $float::MIN_POSITIVE / 1024.0;
                for x in [
                    0.0,
                    0.5,
                    1.0,
                    2.5,
                    subnormal,
                    $float::MIN_POSITIVE,
                    $float::MAX,
                    $float::INFINITY,
                    $float::NAN,
                ] {
                    check(x);
                    check(-x);
                }
            }

            proptest! {
                #![proptest_config(crate::seeded(20_000))]

                #[test]
                fn to_four_units_in_the_last_place(
                    any_size in prop::num::$float::ANY,
                    small in -2.0..(2.0 as $float),
                    exponent in -$largest_exponent..($largest_exponent as $float),
                ) {
                    [any_size, small, exponent].into_iter().for_each(check);
                }
            }
        }
    };
}

agrees_with_libm!(single_precision_agrees_with_libm, f32, 110.0);
agrees_with_libm!(double_precision_agrees_with_libm, f64, 760.0);
