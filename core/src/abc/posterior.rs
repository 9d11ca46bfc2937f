//! Reading the result of a run.

use super::batch::Tally;
use super::outcome::{Generation, Stop};
use super::pool::{Row, systematic};
use super::sampler::Abc;
use crate::math::sqrt;
use crate::prior::Prior;
use crate::{Point, Real, linalg};

/// One member of the population.
#[derive(Clone, Debug, PartialEq)]
pub struct Particle<'a, P: Point> {
    /// Its weight. The population's sum to 1.
    pub weight: P::Real,
    /// Its simulation's distance from the observed summaries.
    pub distance: P::Real,
    /// Its parameters.
    pub theta: P,
    /// Its simulation's summaries.
    pub summaries: &'a [P::Real],
}

impl<T: Real, P: Prior<Point: Point<Real = T>>, S: Point<Real = T>> Abc<'_, P, S> {
    /// The prior.
    pub fn prior(&self) -> &P {
        &self.round.space.prior
    }

    /// The observed summaries.
    pub fn observed(&self) -> &S {
        &self.round.observed
    }

    /// Why the run ended, if it has.
    pub fn stop(&self) -> Option<Stop> {
        self.ledger.progress.stop
    }

    /// The counts of the whole run, including any unfinished generation.
    pub fn totals(&self) -> Tally {
        self.ledger.totals()
    }

    /// The record of the population: the last finished generation.
    pub fn generation(&self) -> Option<Generation<T>> {
        self.ledger.progress.last
    }

    /// The population. It is empty until generation 0 has finished.
    pub fn particles(&self) -> impl ExactSizeIterator<Item = Particle<'_, P::Point>> + Clone {
        let population = self.ledger.population.iter();
        population.map(|(weight, row)| self.decode(weight, row))
    }

    /// One of [`Self::particles`], in O(p).
    pub fn particle(&self, index: usize) -> Option<Particle<'_, P::Point>> {
        let (weight, row) = self.ledger.population.get(index)?;
        Some(self.decode(weight, row))
    }

    fn decode<'a>(&self, weight: T, row: Row<'a, T>) -> Particle<'a, P::Point> {
        let space = &self.round.space;
        let mut theta = space.template.clone();
        space.decode(row.position.iter().copied(), &mut theta);
        Particle {
            weight,
            distance: row.distance,
            theta,
            summaries: row.summaries,
        }
    }

    /// `count` equally weighted draws, by systematic resampling. Copies of a particle are adjacent.
    pub fn draws(&self, count: usize) -> impl Iterator<Item = P::Point> {
        let offset = self.round.key.child(2).stream(0).unit();
        let copies = systematic(self.ledger.population.weights(), count, offset);
        self.particles()
            .zip(copies)
            .flat_map(|(particle, copies)| core::iter::repeat_n(particle.theta, copies))
    }

    /// Each parameter's mean over the population.
    pub fn mean(&self) -> P::Point {
        // Summing offsets from one particle keeps the digits of a narrow posterior.
        let mut mean = self
            .particles()
            .next()
            .map_or_else(|| self.point(T::NAN), |first| first.theta);
        let offset = self.average(&mean, |offset| offset);
        linalg::add_scaled(mean.as_mut(), T::ONE, offset.as_ref());
        mean
    }

    /// Each parameter's standard deviation over the population.
    pub fn sd(&self) -> P::Point {
        let mut sd = self.average(&self.mean(), |offset| offset * offset);
        sd.as_mut()
            .iter_mut()
            .for_each(|value| *value = sqrt(*value));
        sd
    }

    fn point(&self, value: T) -> P::Point {
        let mut point = self.round.space.template.clone();
        point.as_mut().fill(value);
        point
    }

    fn average(&self, centre: &P::Point, of: impl Fn(T) -> T) -> P::Point {
        let mut sums = self.point(T::ZERO);
        for Particle { weight, theta, .. } in self.particles() {
            for ((sum, &value), &centre) in sums
                .as_mut()
                .iter_mut()
                .zip(theta.as_ref())
                .zip(centre.as_ref())
            {
                *sum += weight * of(value - centre);
            }
        }
        sums
    }

    /// Whether the simulator repeated its output exactly when given the same parameters and other
    /// random numbers. The posterior of such a model is only as wide as the tolerance makes it, and
    /// means nothing unless that tolerance was chosen.
    pub fn is_noise_free(&self) -> bool {
        self.ledger.progress.noise_free
    }

    /// The index of a summary whose observed value the population does not come near, which says
    /// that the prior or the model conflicts with the data. O(N s).
    pub fn conflict(&self) -> Option<usize> {
        // In standard deviations. Far from the data, the bulk of a p-dimensional cloud lies near its
        // edge, about p of them out, though nothing is wrong.
        let limit = T::from_usize(8 + self.round.space.free);
        let population = &self.ledger.population;
        let misses = self
            .round
            .observed
            .as_ref()
            .iter()
            .enumerate()
            .map(|(index, &observed)| {
                let offsets = population.iter().filter_map(|(weight, row)| {
                    Some((weight, *row.summaries.get(index)? - observed))
                });
                let mean: T = offsets
                    .clone()
                    .map(|(weight, offset)| weight * offset)
                    .sum();
                let variance: T = offsets
                    .map(|(weight, offset)| weight * (offset - mean) * (offset - mean))
                    .sum();
                (index, mean.abs() / sqrt(variance))
            });
        let worse =
            |worst: (usize, T), next: (usize, T)| if next.1 > worst.1 { next } else { worst };
        misses
            .filter(|&(_, miss)| miss > limit)
            .reduce(worse)
            .map(|(index, _)| index)
    }
}
