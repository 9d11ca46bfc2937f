//! Ordering without a panic path, which `core`'s sorts would link.

/// Sorts in place by heapsort, in O(n log n). `less` must not meet NaN.
pub fn sort_by<U: Copy>(items: &mut [U], less: impl Fn(&U, &U) -> bool) {
    sort_largest_by(items, items.len(), less);
}

/// Puts the `count` largest items last, in order, in O(n + count log n).
pub fn sort_largest_by<U: Copy>(items: &mut [U], count: usize, less: impl Fn(&U, &U) -> bool) {
    for root in (0..items.len() / 2).rev() {
        sift_down(items, root, &less);
    }
    let mut heap = items;
    for _ in 0..count {
        let Some((last, rest)) = heap.split_last_mut() else {
            break;
        };
        if let Some(largest) = rest.first_mut() {
            core::mem::swap(largest, last);
        }
        sift_down(rest, 0, &less);
        heap = rest;
    }
}

/// The item that sorting would put at `rank`, in O(n) on average. Reorders `items`.
pub fn select_by<U: Copy>(
    items: &mut [U],
    rank: usize,
    less: impl Fn(&U, &U) -> bool,
) -> Option<U> {
    let (mut items, mut rank) = (items, rank);
    loop {
        let pivot = *items.get(items.len() / 2)?;
        let (below, rest) = partition(items, |item| less(item, &pivot))?;
        if rank < below.len() {
            items = below;
            continue;
        }
        let (equal, above) = partition(rest, |item| !less(&pivot, item))?;
        match rank.checked_sub(below.len() + equal.len()) {
            Some(rank_above) => (items, rank) = (above, rank_above),
            None => return Some(pivot),
        }
    }
}

/// Splits into the items that pass and the rest, with no branch on the outcome.
fn partition<U: Copy>(
    items: &mut [U],
    passes: impl Fn(&U) -> bool,
) -> Option<(&mut [U], &mut [U])> {
    let mut passed = 0;
    for index in 0..items.len() {
        let item = *items.get(index)?;
        *items.get_mut(index)? = core::mem::replace(items.get_mut(passed)?, item);
        passed += usize::from(passes(&item));
    }
    items.split_at_mut_checked(passed)
}

fn sift_down<U: Copy>(
    heap: &mut [U],
    mut root: usize,
    less: impl Fn(&U, &U) -> bool,
) -> Option<()> {
    loop {
        let left = 2 * root + 1;
        let right_is_larger = heap
            .get(left + 1)
            .zip(heap.get(left))
            .is_some_and(|(r, l)| less(l, r));
        let child = left + usize::from(right_is_larger);
        let (above, below) = (*heap.get(root)?, *heap.get(child)?);
        if !less(&above, &below) {
            return Some(());
        }
        *heap.get_mut(root)? = below;
        *heap.get_mut(child)? = above;
        root = child;
    }
}
