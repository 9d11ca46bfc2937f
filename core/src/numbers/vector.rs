//! Points, whose type carries their dimension.

use super::real::Real;

/// A list of fixed length: an array, or a `heapless::Vec` when the length is known only at run time.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of fixed length",
    note = "use an array of floats such as `[1.5, -0.5]`, or `[1.5]` for one number",
    note = "for a length known only at run time, use `heapless::Vec` or `agnesi_harness::Heap`"
)]
pub trait Vector: Clone + Send + Sync + AsRef<[Self::Item]> + AsMut<[Self::Item]> {
    /// What it lists.
    type Item: Copy + Send + Sync;
    /// The same kind of list with other items. Samplers make their scratch space from it.
    type With<U: Copy + Send + Sync>: Vector<Item = U>;

    /// A list as long as this one, with `value` throughout.
    fn filled<U: Copy + Send + Sync>(&self, value: U) -> Self::With<U>;
}

/// A [`Vector`] of `f32` or `f64`, such as `[f64; 3]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of floats of fixed length",
    note = "use an array of floats such as `[1.5, -0.5]`, or `[1.5]` for one number",
    note = "for a length known only at run time, use `heapless::Vec` or `agnesi_harness::Heap`"
)]
pub trait Point: Vector<Item = <Self as Point>::Real> {
    /// The type of a coordinate.
    type Real: Real;
}

impl<V: Vector<Item: Real>> Point for V {
    type Real = V::Item;
}

impl<T: Copy + Send + Sync, const D: usize> Vector for [T; D] {
    type Item = T;
    type With<U: Copy + Send + Sync> = [U; D];

    #[inline(always)]
    fn filled<U: Copy + Send + Sync>(&self, value: U) -> [U; D] {
        [value; D]
    }
}

impl<T: Copy + Send + Sync, const CAPACITY: usize> Vector for heapless::Vec<T, CAPACITY> {
    type Item = T;
    type With<U: Copy + Send + Sync> = heapless::Vec<U, CAPACITY>;

    fn filled<U: Copy + Send + Sync>(&self, value: U) -> Self::With<U> {
        let mut filled = heapless::Vec::new();
        // Cannot fail: `self` fits in the same capacity.
        let _ = filled.resize(self.len(), value);
        filled
    }
}
