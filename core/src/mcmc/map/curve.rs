//! How one coordinate's location and scale depend on the coordinates before it.
//!
//! The law of the coordinate is a product of two normal ones, as in a hierarchical model. In the
//! first, like a prior, the mean *bends* with the squares of earlier features and the log scale
//! *tilts* with the features: this straightens bananas and funnels. The second, like a likelihood,
//! stays where it is, and so takes over where the first grows wide.

use crate::{Lanes, Real};

/// The bend and the tilt of one coordinate by one feature.
pub type Link<T> = [T; 2];

/// Whether a pair of coordinates has a link. Learning leaves the others alone.
#[inline(always)]
pub fn is_linked<T: Real>(&[_, tilt]: &Link<T>) -> bool {
    tilt != T::ZERO
}

/// A link that is as yet too slight to matter.
pub fn faint_link<T: Real>() -> Link<T> {
    [T::ZERO, T::MIN_POSITIVE]
}

/// One coordinate's law, in units of the factor's diagonal and from where the linear layer puts it.
pub struct Curve<T, const L: usize> {
    pub mean: Lanes<T, L>,
    pub sd: Lanes<T, L>,
    bend: Lanes<T, L>,
    /// The first law's share of the precision.
    share: Lanes<T, L>,
    offset: Lanes<T, L>,
}

/// Derivatives of the log density by a curve's terms.
pub struct CurveScores<T, const L: usize> {
    /// By the first law's mean.
    pub location: Lanes<T, L>,
    /// By its log scale.
    pub stretch: Lanes<T, L>,
    pub precision: Lanes<T, L>,
    pub force: Lanes<T, L>,
}

impl<T: Real, const L: usize> Curve<T, L> {
    /// `row` is a link for each feature, and then the second law's precision and its force at the
    /// anchor. `offset` is how far the linear layer has put the coordinate from that anchor.
    #[inline(always)]
    pub fn new(
        row: &[Link<T>],
        features: impl Iterator<Item = Lanes<T, L>>,
        offset: Lanes<T, L>,
    ) -> Self {
        let (&[precision, force], links) = row.split_last().unwrap_or((&[T::ZERO; 2], &[]));
        let (mut bend, mut ln_scale) = (Lanes::ZERO, Lanes::ZERO);
        for (link @ &[by_square, by_feature], feature) in links.iter().zip(features) {
            if is_linked(link) {
                bend += feature * by_square * feature;
                ln_scale += feature * by_feature;
            }
        }
        let own_precision = (ln_scale * T::of(-2.0)).exp();
        let variance = Lanes::splat(T::ONE) / (own_precision + precision);
        let share = own_precision * variance;
        let mean = share * bend + variance * (offset * -precision + force);
        Self {
            mean,
            sd: variance.sqrt(),
            bend,
            share,
            offset,
        }
    }

    /// From the scores of the standardised coordinate's location and log scale.
    #[inline(always)]
    pub fn scores(&self, location: Lanes<T, L>, scale: Lanes<T, L>) -> CurveScores<T, L> {
        let (by_mean, variance) = (location / self.sd, self.sd * self.sd);
        CurveScores {
            location: self.share * by_mean,
            stretch: self.share * (scale + by_mean * (self.mean - self.bend) * T::of(2.0)),
            precision: -variance * (scale * T::of(0.5) + by_mean * (self.offset + self.mean)),
            force: variance * by_mean,
        }
    }
}
