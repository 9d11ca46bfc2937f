//! Slicing that cannot panic, for memory that the caller lends.

/// Takes up to `len` items off the front of `memory`.
#[inline]
pub fn take<'a, T>(memory: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    memory
        .split_off_mut(..len.min(memory.len()))
        .unwrap_or_default()
}

/// The first `len` items, or all of them if there are fewer.
#[inline(always)]
pub fn head<T>(items: &[T], len: usize) -> &[T] {
    items.get(..len).unwrap_or(items)
}

/// The first `len` items, or all of them if there are fewer.
#[inline(always)]
pub fn head_mut<T>(mut items: &mut [T], len: usize) -> &mut [T] {
    take(&mut items, len)
}

/// Row `index` of a table with `width` columns; empty past the end.
#[inline(always)]
pub fn row<T>(table: &[T], width: usize, index: usize) -> &[T] {
    table
        .get(index * width..(index + 1) * width)
        .unwrap_or_default()
}

/// Row `index` of a table with `width` columns; empty past the end.
#[inline(always)]
pub fn row_mut<T>(table: &mut [T], width: usize, index: usize) -> &mut [T] {
    table
        .get_mut(index * width..(index + 1) * width)
        .unwrap_or_default()
}

/// The rows of a table with `width` columns.
#[inline(always)]
pub fn rows<T>(table: &[T], width: usize) -> core::slice::ChunksExact<'_, T> {
    table.chunks_exact(width.max(1))
}

/// The rows of a table with `width` columns.
#[inline(always)]
pub fn rows_mut<T>(table: &mut [T], width: usize) -> core::slice::ChunksExactMut<'_, T> {
    table.chunks_exact_mut(width.max(1))
}

/// Copies as many items as both sides have.
#[inline(always)]
pub fn copy<T: Copy>(to: &mut [T], from: &[T]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = *from;
    }
}

/// Writes as many items as fit at the front of `memory`, and returns that part.
#[inline(always)]
pub fn collect<T>(items: impl IntoIterator<Item = T>, memory: &mut [T]) -> &mut [T] {
    let (mut slots, mut len) = (memory.iter_mut(), 0);
    // Internal iteration turns a chain into one plain loop for each part.
    items.into_iter().for_each(|item| {
        if let Some(slot) = slots.next() {
            *slot = item;
            len += 1;
        }
    });
    head_mut(memory, len)
}
