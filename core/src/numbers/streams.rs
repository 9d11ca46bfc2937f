//! One random stream in each lane.

use super::distributions::GammaProposal;
use super::lanes::{LANES, Lanes};
use super::memory::head_mut;
use super::normal::Polar;
use super::real::Real;
use super::simd;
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
    #[cfg_attr(target_os = "none", inline)]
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
        Lanes::open_unit(self.word())
    }

    /// Two independent standard normals in each lane.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    #[cfg_attr(target_os = "none", inline)]
    pub fn normal_pair<T: Real>(&mut self) -> [Lanes<T, L>; 2] {
        self.polar().finish()
    }

    #[inline(always)]
    fn polar<T: Real>(&mut self) -> Polar<T, L> {
        Polar::new(Polar::<T, L>::words(
            #[inline(always)]
            || self.word(),
        ))
    }

    /// Fills a slice with standard normals. This dispatches by itself.
    pub fn fill_normal<T: Real>(&mut self, values: &mut [Lanes<T, L>]) {
        simd::run(
            #[inline(always)]
            || self.fill_normal_as::<T, T>(values.len(), values.iter_mut()),
        );
    }

    /// Draws `count` standard normals in precision `U`, and writes them to `values`.
    #[inline(always)]
    pub(crate) fn fill_normal_as<'a, U: Real, T: Real>(
        &mut self,
        count: usize,
        mut values: impl Iterator<Item = &'a mut Lanes<T, L>>,
    ) {
        const BLOCK: usize = LANES.div_ceil(2);
        let (mut block, mut left) = ([Polar::<U, L>::EMPTY; BLOCK], count.div_ceil(2));
        // A copy stays in vector registers.
        let mut copy = (L > 1).then(|| self.clone());
        let streams = copy.as_mut().unwrap_or(self);
        while left > 0 {
            let block = head_mut(&mut block, left);
            left -= block.len();
            for pair in &mut *block {
                *pair = streams.polar();
            }
            for pair in &mut *block {
                pair.find_radius();
            }
            for pair in &*block {
                for (normal, value) in pair.normals().into_iter().zip(&mut values) {
                    *value = normal.cast();
                }
            }
        }
        if let Some(copy) = copy {
            *self = copy;
        }
    }

    /// Fills a slice with chi-square draws. This dispatches by itself.
    pub fn fill_chi_square<T: Real>(&mut self, degrees: T, values: &mut [Lanes<T, L>]) {
        self.fill_normal(values);
        let proposal = GammaProposal::new(degrees * T::of(0.5));
        let in_lanes = degrees >= T::of(2.0);
        simd::run(
            #[inline(always)]
            || {
                for value in values {
                    if degrees == T::ONE {
                        *value *= *value;
                        continue;
                    }
                    let (normals, uniforms) = (*value, self.unit());
                    let mut gammas = normals.zip_map(
                        uniforms,
                        #[inline(always)]
                        |normal, uniform| proposal.quick_attempt(normal, uniform),
                    );
                    if gammas.any_below(Lanes::ZERO) {
                        let others = normals.zip_map(
                            uniforms,
                            #[inline(always)]
                            |normal, uniform| proposal.attempt(normal, uniform),
                        );
                        gammas = gammas.select(gammas, others);
                    }
                    *value = gammas * T::of(2.0);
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
