//! Replacing draws by the normal quantiles of their ranks.

use core::f64::consts::{FRAC_1_SQRT_2, TAU};

use crate::math;
use crate::numbers::memory::head;

/// A value, and its place among the draws.
pub type Entry = [f64; 2];

/// Sorts by value, in O(n), with a radix sort. `spare` is as long as `entries`.
pub fn sort<'a>(mut entries: &'a mut [Entry], mut spare: &'a mut [Entry]) {
    // An even number of passes, so the result ends where it began.
    for shift in [0, 8, 16, 24, 32, 40, 48, 56] {
        let digit = |&[value, _]: &Entry| {
            let bits = value.to_bits();
            let ordered = bits ^ ((bits.cast_signed() >> 63).cast_unsigned() | 1 << 63);
            usize::from((ordered >> shift) as u8)
        };
        let mut starts = [0usize; 256];
        for entry in &*entries {
            if let Some(count) = starts.get_mut(digit(entry)) {
                *count += 1;
            }
        }
        let mut total = 0;
        for start in &mut starts {
            total += core::mem::replace(start, total);
        }
        for entry in &*entries {
            if let Some(start) = starts.get_mut(digit(entry))
                && let Some(slot) = spare.get_mut(*start)
            {
                *slot = *entry;
                *start += 1;
            }
        }
        core::mem::swap(&mut entries, &mut spare);
    }
}

/// The distances of sorted entries from their median, in order: a merge of the two halves.
pub fn fold(sorted: &[Entry], folded: &mut [Entry]) {
    let Some((mut below, mut above)) = sorted.split_at_checked(sorted.len() / 2) else {
        return;
    };
    let ([.., [low, _]], [[high, _], ..]) = (below, above) else {
        return;
    };
    let median = (low + high) / 2.0;
    let distance =
        |entry: Option<&Entry>| entry.map_or(f64::INFINITY, |[value, _]| (value - median).abs());
    for slot in folded {
        let next = if distance(below.last()) < distance(above.first()) {
            below.split_off_last()
        } else {
            above.split_off_first()
        };
        if let Some(&[_, place]) = next {
            *slot = [distance(next), place];
        }
    }
}

/// Fills in the score of each rank 1, 1.5, 2, .. up to the middle one of `scores.len()` draws:
/// the normal quantile of `(rank - 3/8) / (draws + 1/4)`.
pub fn tabulate(scores: &mut [f64]) {
    let draws = scores.len() as f64;
    let mut z = 0.0;
    // From the middle outward, so that Halley's method starts close to each root.
    for (index, score) in scores.iter_mut().enumerate().rev() {
        let share = (0.5 * index as f64 + 0.625) / (draws + 0.25);
        for _ in 0..10 {
            let excess = 0.5 * libm::erfc(-z * FRAC_1_SQRT_2) - share;
            let newton = excess * math::sqrt(TAU) * math::exp(0.5 * z * z);
            z -= newton / (1.0 + 0.5 * z * newton);
            if newton.abs() < 1e-5 {
                break;
            }
        }
        *score = z;
    }
}

/// Writes each sorted entry's score to its place in `series`. Ties share their mean rank.
pub fn normalise(mut sorted: &[Entry], scores: &[f64], series: &mut [f64]) {
    let (mut rank, last) = (0, 2 * sorted.len().saturating_sub(1));
    while let Some((&[value, _], rest)) = sorted.split_first() {
        let ties = 1 + rest
            .iter()
            .take_while(|&&[other, _]| other == value)
            .count();
        let index = 2 * rank + ties - 1;
        let mirrored = || scores.get(last - index).map_or(f64::NAN, |score| -score);
        let score = scores.get(index).copied().unwrap_or_else(mirrored);
        for &[_, place] in head(sorted, ties) {
            if let Some(slot) = series.get_mut(place as usize) {
                *slot = score;
            }
        }
        rank += ties;
        sorted = sorted.get(ties..).unwrap_or_default();
    }
}
