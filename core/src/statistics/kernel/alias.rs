//! Picking by weight in constant time, by Walker's (1977) alias method.
//!
//! Each of n slots holds a share of itself and gives the rest to one other item. A pick takes a slot
//! at random, then the slot itself or its alias.

use crate::Real;
use crate::numbers::memory::collect;

/// Fills the front of `table` with each slot's own share and its alias, in O(n).
pub(super) fn build<T: Real>(
    weights: impl Iterator<Item = T> + Clone,
    table: &mut [[T; 2]],
) -> Option<()> {
    let scale = T::from_usize(weights.clone().count()) / weights.clone().sum();
    let table = collect(
        weights
            .enumerate()
            .map(|(index, weight)| [weight * scale, T::from_usize(index)]),
        table,
    );
    let is_short =
        |table: &[[T; 2]], index: usize| table.get(index).map(|&[share, _]| share < T::ONE);
    // When the donors run out, what is left differs from a full slot only by rounding.
    let mut donor = 0;
    for first in 0..table.len() {
        let mut short = first;
        while short <= first && is_short(table, short)? {
            while is_short(table, donor)? {
                donor += 1;
            }
            let [share, alias] = table.get_mut(short)?;
            *alias = T::from_usize(donor);
            let gift = T::ONE - *share;
            let [surplus, _] = table.get_mut(donor)?;
            *surplus -= gift;
            // A donor that is now short is served at once if the scan has already passed it.
            short = donor;
        }
    }
    Some(())
}

/// The item that a random word picks.
#[inline(always)]
pub(super) fn pick<T: Real>(table: &[[T; 2]], word: u64) -> usize {
    let scaled = u128::from(word) * u128::from(table.len() as u32);
    let (slot, fraction) = ((scaled >> 64) as usize, T::open_unit(scaled as u64));
    table.get(slot).map_or(0, |&[share, alias]| {
        core::hint::select_unpredictable(fraction < share, slot, alias.to_usize())
    })
}

#[cfg(test)]
mod tests {
    use std::vec::Vec;

    use super::*;
    use crate::Stream;

    #[test]
    fn the_slots_add_up_to_each_weight() {
        let mut rng = Stream::new(1);
        for len in 1..200 {
            let weights: Vec<f64> = (0..len).map(|_| rng.gamma(0.4, 1.0)).collect();
            let mut table = std::vec![[0.0; 2]; len];
            build(weights.iter().copied(), &mut table);
            let mut chances = std::vec![0.0; len];
            for (slot, &[share, alias]) in table.iter().enumerate() {
                chances[slot] += share.min(1.0);
                chances[alias as usize] += 1.0 - share.min(1.0);
            }
            let scale = len as f64 / weights.iter().sum::<f64>();
            assert!(
                chances
                    .iter()
                    .zip(&weights)
                    .all(|(chance, weight)| (chance - weight * scale).abs() < 1e-9)
            );
        }
    }
}
