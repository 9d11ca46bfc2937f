//! The sliced Wasserstein distance (SWD).

use agnesi::{Stream, linalg::dot};

use super::Sample;
use super::sample::unit_vector;

/// The number of directions in the published protocol.
pub const DIRECTIONS: usize = 1000;

/// The Wasserstein-1 distance between projections of two samples, averaged over random directions.
///
/// It is in the parameters' own units and uses the weights as they are. The directions are the same
/// in every call, so that differences between scores come from the samples alone.
///
/// # Panics
/// If the samples differ in dimension.
pub fn sliced_wasserstein(a: &Sample, b: &Sample, directions: usize) -> f64 {
    assert_eq!(a.dim(), b.dim(), "the samples differ in dimension");
    let mut rng = Stream::new(0);
    let mut masses = Vec::new();
    let mut total = 0.0;
    for _ in 0..directions {
        let direction = unit_vector(a.dim(), &mut rng);
        masses.clear();
        masses.extend(a.iter().map(|(row, weight)| (dot(row, &direction), weight)));
        masses.extend(
            b.iter()
                .map(|(row, weight)| (dot(row, &direction), -weight)),
        );
        total += area_between_distributions(&mut masses);
    }
    total / directions as f64
}

/// The integral of |F − G|, given positions with F's masses positive and G's negative.
fn area_between_distributions(masses: &mut [(f64, f64)]) -> f64 {
    masses.sort_unstable_by(|x, y| x.0.total_cmp(&y.0));
    let (mut gap, mut area) = (0.0_f64, 0.0);
    for [(from, mass), (to, _)] in masses.array_windows() {
        gap += mass;
        area += gap.abs() * (to - from);
    }
    area
}
