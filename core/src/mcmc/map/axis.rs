//! What the map holds for one coordinate.

use super::warp::Warp;
use crate::Real;

/// The least tail of a coordinate's warp, at which it is all but straight.
pub const LEAST_TAIL: f64 = 0.05;
/// Features are clipped at this many widths, so that no curve is extrapolated without limit.
const FEATURE_REACH: f64 = 8.0;

/// The map stores each as six numbers of lent memory.
#[derive(Clone, Copy)]
pub struct Axis<T> {
    /// Which of the user's parameters this is.
    pub parameter: usize,
    pub centre: T,
    pub warp: Warp<T>,
    /// Where the feature is zero.
    pub anchor: T,
    /// The typical size of the feature.
    pub width: T,
}

impl<T: Real> Axis<T> {
    /// Changes an axis where it is stored.
    #[inline(always)]
    pub fn update(stored: &mut [T; 6], change: impl FnOnce(&mut Self)) {
        let mut axis = Self::read(stored);
        change(&mut axis);
        *stored = axis.write();
    }

    #[inline(always)]
    pub fn read(&[parameter, centre, skew, tail, anchor, width]: &[T; 6]) -> Self {
        Self {
            parameter: parameter.to_usize(),
            centre,
            warp: Warp { skew, tail },
            anchor,
            width,
        }
    }

    #[inline(always)]
    pub fn write(self) -> [T; 6] {
        [
            T::from_usize(self.parameter),
            self.centre,
            self.warp.skew,
            self.warp.tail,
            self.anchor,
            self.width,
        ]
    }

    #[inline(always)]
    pub fn feature(&self, x: T) -> T {
        let reach = self.width * T::of(FEATURE_REACH);
        (x - self.anchor).at_least(-reach).at_most(reach)
    }
}
