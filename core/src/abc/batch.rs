//! A worker's proposals on their way through a model.

use crate::numbers::lanes::{get_lane, set_lane};
use crate::numbers::memory::head;
use crate::{LANES, Lanes, Point, Real, Stream, Streams, Vector};

/// A simulator from parameters `P` to summaries `S`.
///
/// Any closure `|theta: &P, rng: &mut Stream| -> S` is one. Implement the trait to simulate in
/// lanes, or to hand a whole batch to something else. A summary that is NaN or infinite marks a
/// failed simulation.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a simulator from `{P}` to `{S}`",
    note = "write it as `|theta: &{P}, rng: &mut Stream| -> {S}`, with the argument types spelt out"
)]
pub trait Model<P: Point, S: Point<Real = P::Real>> {
    /// Gives each proposal in the batch its summaries.
    fn simulate<const L: usize>(&mut self, batch: &mut Batch<P, S, L>);
}

impl<P: Point, S: Point<Real = P::Real>, F: FnMut(&P, &mut Stream) -> S> Model<P, S> for F {
    fn simulate<const L: usize>(&mut self, batch: &mut Batch<P, S, L>) {
        for lane in 0..batch.len() {
            let mut rng = batch.stream(lane);
            let summaries = self(batch.theta(lane), &mut rng);
            batch.set_summaries(lane, summaries.as_ref());
        }
    }
}

/// What became of a run of consecutive proposals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "checkpoint", derive(serde::Serialize, serde::Deserialize))]
pub struct Tally {
    /// The number of the first.
    pub first: u64,
    /// How many there were, including those outside the prior.
    pub proposals: u64,
    /// How many were simulated.
    pub simulations: u64,
    /// How many of those failed.
    pub failed: u64,
}

impl Tally {
    /// No proposals yet, starting at `first`.
    pub fn starting_at(first: u64) -> Self {
        Self {
            first,
            ..Self::default()
        }
    }

    /// Adds the proposals that come next.
    pub fn extend(&mut self, next: Self) {
        self.proposals += next.proposals;
        self.simulations += next.simulations;
        self.failed += next.failed;
    }

    /// The number of the proposal after the last.
    pub fn end(&self) -> u64 {
        self.first + self.proposals
    }
}

type LanesOf<V, const L: usize> = <V as Vector>::With<Lanes<<V as Point>::Real, L>>;

/// Up to `L` proposals, and all the scratch space that a worker needs.
pub struct Batch<P: Point, S: Point<Real = P::Real>, const L: usize = LANES> {
    pub(super) free: usize,
    pub(super) tally: Tally,
    pub(super) numbers: [u64; L],
    pub(super) streams: Streams<L>,
    pub(super) positions: LanesOf<P, L>,
    pub(super) theta: LanesOf<P, L>,
    pub(super) summaries: LanesOf<S, L>,
    pub(super) features: LanesOf<S, L>,
    pub(super) distances: Lanes<P::Real, L>,
    /// The largest distance that the ledger wants a row for.
    pub(super) cutoff: P::Real,
    pub(super) drawn: Drawn<P, L>,
    pub(super) point: P,
    pub(super) summary: S,
}

/// The last `L` proposals that were drawn, inside the prior or not. Those that did not fit in one
/// batch wait here for the next.
pub(super) struct Drawn<P: Point, const L: usize> {
    /// The number of the proposal in lane `lane`, which is the next to be used.
    pub next: u64,
    pub lane: usize,
    pub streams: Streams<L>,
    pub positions: LanesOf<P, L>,
    /// Zero for those inside the prior.
    pub overshoot: Lanes<P::Real, L>,
}

/// A batch as a lane model sees it.
pub struct ModelLanes<'a, T, const L: usize> {
    /// Each parameter. Lanes past the batch's length hold some other point within the prior.
    pub theta: &'a [Lanes<T, L>],
    /// Each proposal's own random numbers.
    pub streams: &'a mut Streams<L>,
    /// Each summary, for the model to write.
    pub summaries: &'a mut [Lanes<T, L>],
}

impl<T: Real, P: Point<Real = T>, S: Point<Real = T>, const L: usize> Batch<P, S, L> {
    pub(super) fn new(point: P, summary: S, free: usize) -> Self {
        const { assert!(L > 0, "a batch needs at least one lane") };
        let streams = Streams::new(crate::Key::new(0), 0);
        let (positions, summaries) = (point.filled(Lanes::ZERO), summary.filled(Lanes::ZERO));
        Self {
            free,
            tally: Tally::default(),
            numbers: [0; L],
            theta: positions.clone(),
            features: summaries.clone(),
            distances: Lanes::ZERO,
            cutoff: T::NAN,
            drawn: Drawn {
                next: 0,
                lane: L,
                streams: streams.clone(),
                positions: positions.clone(),
                overshoot: Lanes::ZERO,
            },
            streams,
            positions,
            summaries,
            point,
            summary,
        }
    }

    /// Goes through at most `limit` of the drawn proposals, and moves those inside the prior to the
    /// lanes from `len` on. Returns the new length.
    #[inline]
    pub(super) fn admit(&mut self, mut len: usize, limit: usize) -> usize {
        let drawn = &mut self.drawn;
        let (first, end) = (len, L.min(drawn.lane + limit));
        let mut sources = [0; L];
        let (mut lane, origin) = (drawn.lane, drawn.next - drawn.lane as u64);
        while let Some(source) = sources.get_mut(len).filter(|_| lane < end) {
            *source = lane;
            len += usize::from(drawn.overshoot.get(lane) == T::ZERO);
            lane += 1;
        }
        (drawn.lane, drawn.next) = (lane, origin + lane as u64);
        let sources = sources.get(first..len).unwrap_or_default();
        // Several lanes at a time, since the loop's own instructions cost more than a move.
        let (groups, rest) = sources.as_chunks::<4>();
        for (group, lane) in groups.iter().zip((first..).step_by(4)) {
            self.fetch(group, lane, origin);
        }
        for (&source, lane) in rest.iter().zip(len - rest.len()..) {
            self.fetch(&[source], lane, origin);
        }
        len
    }

    /// Copies some drawn proposals to the lanes from `first` on. `origin` is the number of lane 0.
    #[inline(always)]
    fn fetch<const N: usize>(&mut self, sources: &[usize; N], first: usize, origin: u64) {
        if first > L || N > L - first {
            return;
        }
        let (drawn, sources) = (&self.drawn, sources.map(|source| source % L));
        for (lane, source) in (first..).zip(sources) {
            if let Some(number) = self.numbers.get_mut(lane) {
                *number = origin + source as u64;
            }
            self.streams.set(lane, &drawn.streams.get(source));
        }
        for (to, from) in self
            .positions
            .as_mut()
            .iter_mut()
            .zip(drawn.positions.as_ref())
        {
            for (lane, source) in (first..).zip(sources) {
                to.set(lane, from.get(source));
            }
        }
    }

    /// How many proposals await a simulation. They are in lanes `0..len`.
    pub fn len(&self) -> usize {
        self.tally.simulations as usize
    }

    /// Whether every proposal fell outside the prior.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A proposal's number, which is unique in its run.
    pub fn number(&self, lane: usize) -> u64 {
        self.numbers.get(lane).copied().unwrap_or_default()
    }

    /// A proposal's parameters.
    #[inline]
    pub fn theta(&mut self, lane: usize) -> &P {
        get_lane(self.theta.as_ref(), lane, self.point.as_mut());
        &self.point
    }

    /// The random numbers for a proposal's simulation.
    #[inline]
    pub fn stream(&self, lane: usize) -> Stream {
        self.streams.get(lane)
    }

    /// Gives a proposal its summaries. The wrong number of them, such as none, marks a failure.
    #[inline]
    pub fn set_summaries(&mut self, lane: usize, summaries: &[T]) {
        let summaries = if summaries.len() == self.summary.as_ref().len() {
            summaries
        } else {
            &[T::NAN]
        };
        set_lane(self.summaries.as_mut(), lane, summaries);
    }

    /// All the proposals at once, for a model that works in lanes.
    #[inline(always)]
    pub fn lanes(&mut self) -> ModelLanes<'_, T, L> {
        ModelLanes {
            theta: self.theta.as_ref(),
            streams: &mut self.streams,
            summaries: self.summaries.as_mut(),
        }
    }

    /// Once judged, the counts for [`Ledger::tell`](super::Ledger::tell).
    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// Once judged, the rows for [`Ledger::tell`](super::Ledger::tell). Each has
    /// [`Round::row_len`](super::Round::row_len) numbers.
    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = T>> {
        let wanted = |&lane: &usize| self.distances.get(lane) <= self.cutoff;
        (0..self.len()).filter(wanted).map(|lane| {
            let values = head(self.positions.as_ref(), self.free)
                .iter()
                .chain(self.summaries.as_ref());
            core::iter::once(&self.distances)
                .chain(values)
                .map(move |lanes| lanes.get(lane))
        })
    }
}
