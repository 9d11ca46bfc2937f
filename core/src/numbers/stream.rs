//! Keyed streams of random bits.
//!
//! A stream is a pure function of its key and index, so work can be split among any number of
//! workers, or taken up again later, without changing a draw. The generator is xoshiro256++
//! (Blackman and Vigna 2021), seeded by SplitMix64.

use core::convert::Infallible;

use rand_core::TryRng;

const SPLITMIX_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// Names a family of streams: a seed, narrowed by labels such as a chain or a generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Key(u64);

impl Key {
    /// The key of a seed.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self(mix(seed.wrapping_add(SPLITMIX_STEP)))
    }

    /// An unrelated key for each label.
    #[inline]
    #[must_use]
    pub fn child(self, label: u64) -> Self {
        Self::new(self.0 ^ Self::new(!label).0)
    }

    /// Stream number `index` of this family.
    #[inline]
    pub fn stream(self, index: u64) -> Stream {
        Stream::from_state(self.state(index))
    }

    /// Words `4 index..4 index + 4` of the SplitMix64 sequence that starts at the key.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn state(self, index: u64) -> State {
        let mut counter = self
            .0
            .wrapping_add(index.wrapping_mul(SPLITMIX_STEP.wrapping_mul(4)));
        let mut state = [0; 4];
        for word in &mut state {
            counter = counter.wrapping_add(SPLITMIX_STEP);
            *word = mix(counter);
        }
        state
    }
}

/// SplitMix64's output. Written out, because `rand_xoshiro`'s does not inline into a loop over lanes.
#[cfg_attr(not(target_os = "none"), inline(always))]
#[cfg_attr(target_os = "none", inline(never))]
fn mix(counter: u64) -> u64 {
    let mixed = (counter ^ (counter >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    mixed ^ (mixed >> 31)
}

pub(super) type State = [u64; 4];

/// One step of xoshiro256++. Written out, because lanes need the state word by word.
#[inline(always)]
pub(super) fn step([a, b, c, d]: State) -> (State, u64) {
    let word = a.wrapping_add(d).rotate_left(23).wrapping_add(a);
    let (c, d) = (c ^ a, d ^ b);
    ([a ^ d, b ^ c, c ^ (b << 17), d.rotate_left(45)], word)
}

/// A stream of random numbers that is the same on every target.
///
/// It implements [`rand_core::Rng`], so other crates' distributions can draw from it too, though
/// their bits may then depend on the platform.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Stream {
    pub(super) state: State,
    /// Normal draws come in pairs. This is the unused one: its type's width, and its bits.
    pub(super) spare_normal: (u32, u64),
}

impl Stream {
    /// The first stream of a seed.
    pub fn new(seed: u64) -> Self {
        Key::new(seed).stream(0)
    }

    #[inline(always)]
    pub(super) fn from_state(state: State) -> Self {
        Self {
            state,
            spare_normal: (0, 0),
        }
    }

    /// 64 random bits.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline)]
    pub fn word(&mut self) -> u64 {
        let word;
        (self.state, word) = step(self.state);
        word
    }
}

impl TryRng for Stream {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.word() >> 32) as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.word())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

#[cfg(test)]
mod tests {
    use rand_core::{Rng, SeedableRng};
    use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

    use super::*;

    #[test]
    fn streams_are_xoshiro256_plus_plus_seeded_along_one_splitmix_sequence() {
        let key = Key::new(3);
        assert_eq!(key.0, SplitMix64::seed_from_u64(3).next_u64());
        let mut seeds = SplitMix64::seed_from_u64(key.0);
        for index in 0..5 {
            let (mut ours, mut theirs) =
                (key.stream(index), Xoshiro256PlusPlus::from_rng(&mut seeds));
            for _ in 0..100 {
                assert_eq!(ours.word(), theirs.next_u64());
            }
        }
    }
}
