//! Points on the heap.
