//! Code that only some runs need. It is reached through pointers that the settings carry, so that
//! a program links only what it names.

use super::policy::Policy;
use super::proposal::Mixed;
use crate::psis::Tail;
use crate::statistics::kernel::ChiSquare;
use crate::{Error, LANES};

/// Fits the tail of some weights, and may smooth them. The second slice is scratch space.
type Smooth<T> = fn(&mut [T], &mut [T]) -> Result<Tail<T>, Error>;

#[derive(Clone, Copy, Debug)]
pub(super) struct Optional<T> {
    pub policy: Policy<T>,
    pub mixed: Option<Mixed<T>>,
    pub chi_square: Option<ChiSquare<T, LANES>>,
    pub smooth: Option<Smooth<T>>,
}
