//! One random stream in each lane.

use super::distributions::{GammaProposal, angular_half, normal_pairs};
use super::lanes::Lanes;
use super::real::Real;
use super::stream::{Key, State, Stream, step};

/// `L` streams that draw in step. No lane's draws depend on another's, or on `L`.
#[derive(Clone, Debug)]
#[cfg_attr(target_arch = "x86_64", repr(align(64)))]
pub struct Streams<const L: usize> {
    /// Word by word, so that a vector register holds the same word of neighbouring lanes.
    words: [[u64; L]; 4],
}

impl<const L: usize> Streams<L> {
    /// Streams `first..first + L` of a key.
    #[inline(always)]
    pub fn new(key: Key, first: u64) -> Self {
        let mut streams = Self { words: [[0; L]; 4] };
        for lane in 0..L {
            streams.set_state(lane, key.state(first.wrapping_add(lane as u64)));
        }
        streams
    }

    #[inline(always)]
    fn state(&self, lane: usize) -> State {
        let word = |lanes: &[u64; L]| lanes.get(lane).copied().unwrap_or(1);
        let [a, b, c, d] = &self.words;
        [word(a), word(b), word(c), word(d)]
    }

    #[inline(always)]
    fn set_state(&mut self, lane: usize, state: State) {
        for (lanes, &word) in self.words.iter_mut().zip(&state) {
            if let Some(slot) = lanes.get_mut(lane) {
                *slot = word;
            }
        }
    }

    /// A copy of the stream in one lane.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Stream {
        Stream::from_state(self.state(lane))
    }

    /// Puts a stream in one lane.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, stream: &Stream) {
        self.set_state(lane, stream.state);
    }

    /// 64 random bits in each lane.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn word(&mut self) -> [u64; L] {
        let mut words = [0; L];
        for (lane, word) in words.iter_mut().enumerate() {
            let state;
            (state, *word) = step(self.state(lane));
            self.set_state(lane, state);
        }
        words
    }

    /// Uniform on (0, 1), ends excluded.
    #[inline(always)]
    pub fn unit<T: Real>(&mut self) -> Lanes<T, L> {
        let mut values = Lanes::ZERO;
        for (value, &word) in values.0.iter_mut().zip(&self.word()) {
            *value = T::open_unit(word);
        }
        values
    }

    /// Two independent standard normals in each lane.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn normal_pair<T: Real>(&mut self) -> [Lanes<T, L>; 2] {
        let radial = self.word();
        let angular = if T::BITS == 32 {
            let mut halves = radial;
            for word in &mut halves {
                *word = angular_half(*word);
            }
            halves
        } else {
            self.word()
        };
        normal_pairs(radial, angular)
    }

    /// Fills a slice with standard normals. This dispatches by itself.
    pub fn fill_normal<T: Real>(&mut self, values: &mut [Lanes<T, L>]) {
        super::simd::run(
            #[inline(always)]
            || {
                let mut streams = self.clone();
                for pair in values.chunks_mut(2) {
                    super::memory::copy(pair, &streams.normal_pair());
                }
                *self = streams;
            },
        );
    }

    /// Fills a slice with chi-square draws. This dispatches by itself.
    pub fn fill_chi_square<T: Real>(&mut self, degrees: T, values: &mut [Lanes<T, L>]) {
        self.fill_normal(values);
        let proposal = GammaProposal::new(degrees * T::of(0.5));
        let in_lanes = degrees >= T::of(2.0);
        super::simd::run(
            #[inline(always)]
            || {
                for value in values {
                    if degrees == T::ONE {
                        *value *= *value;
                        continue;
                    }
                    *value = value.zip_map(
                        self.unit(),
                        #[inline(always)]
                        |normal, uniform| T::of(2.0) * proposal.attempt(normal, uniform),
                    );
                    if !in_lanes || value.any_below(Lanes::ZERO) {
                        self.redraw_chi_square(degrees, value, in_lanes);
                    }
                }
            },
        );
    }

    /// Draws again, one lane at a time, so that a rejection moves no other lane's stream.
    #[cold]
    fn redraw_chi_square<T: Real>(
        &mut self,
        degrees: T,
        values: &mut Lanes<T, L>,
        keep_accepted: bool,
    ) {
        for (lane, value) in values.0.iter_mut().enumerate() {
            if *value < T::ZERO || !keep_accepted {
                let mut stream = self.get(lane);
                *value = stream.chi_square(degrees);
                self.set(lane, &stream);
            }
        }
    }
}
