//! Points whose dimension is known only at run time.

use std::ops::{Deref, DerefMut};

use agnesi::Vector;

/// A [`Vector`] on the heap. It gives the same bits as an array of its length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heap<T = f64>(pub Vec<T>);

impl<T: Copy + Send + Sync> Vector for Heap<T> {
    type Item = T;
    type With<U: Copy + Send + Sync> = Heap<U>;

    fn filled<U: Copy + Send + Sync>(&self, value: U) -> Heap<U> {
        Heap(vec![value; self.len()])
    }
}

impl<T> Deref for Heap<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Heap<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> AsRef<[T]> for Heap<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T> AsMut<[T]> for Heap<T> {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T> From<Vec<T>> for Heap<T> {
    fn from(items: Vec<T>) -> Self {
        Self(items)
    }
}

impl<T> FromIterator<T> for Heap<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}
