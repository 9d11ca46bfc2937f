//! The caller's pointers, checked as far as they can be.
//!
//! Every unsafe function here needs what the header asks of a caller: a pointer is null, or valid
//! for its type and length during the call.

use core::slice;

use agnesi::Real;

use crate::List;
use crate::status::*;

pub unsafe fn read<T: Copy>(pointer: *const T) -> Outcome<T> {
    // SAFETY: the caller's promise.
    unsafe { pointer.as_ref() }
        .copied()
        .ok_or(AgnesiNullPointer)
}

/// The first `needed` items of an array of `len`.
pub unsafe fn input<'a, T>(pointer: *const T, len: usize, needed: usize) -> Outcome<&'a [T]> {
    check(pointer, len, needed)?;
    // SAFETY: it is not null, and the caller promises `len` items.
    Ok(unsafe { slice::from_raw_parts(pointer, needed) })
}

pub unsafe fn list<T: Copy>(pointer: *const T, len: usize) -> Outcome<List<T>> {
    // SAFETY: the caller's promise.
    List::from_slice(unsafe { input(pointer, len, len) }?).map_err(|_| AgnesiOverCapacity)
}

fn check<T>(pointer: *const T, len: usize, needed: usize) -> Outcome<()> {
    match (pointer.is_null(), len < needed) {
        (true, _) => Err(AgnesiNullPointer),
        (_, true) => Err(AgnesiShortBuffer),
        _ => Ok(()),
    }
}

/// Room for a result. It may be uninitialised, so it is written before it is made a reference.
pub struct Output<T> {
    pointer: *mut T,
    len: usize,
}

impl<T: Copy> Output<T> {
    /// The first `needed` items of an array of `len`.
    pub unsafe fn array(pointer: *mut T, len: usize, needed: usize) -> Outcome<Self> {
        check(pointer, len, needed).map(|()| Self {
            pointer,
            len: needed,
        })
    }

    pub unsafe fn one(pointer: *mut T) -> Outcome<Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::array(pointer, 1, 1) }
    }

    /// The whole array, set to `value`.
    pub fn fill<'a>(self, value: T) -> &'a mut [T] {
        // SAFETY: the constructor's caller promised `self.len` items, and each is written first.
        unsafe {
            (0..self.len).for_each(|index| self.pointer.add(index).write(value));
            slice::from_raw_parts_mut(self.pointer, self.len)
        }
    }

    pub fn write(self, values: &[T]) {
        // SAFETY: the constructor's caller promised `self.len` items.
        unsafe {
            self.pointer
                .copy_from(values.as_ptr(), values.len().min(self.len))
        }
    }
}

/// A sampler at the start of the caller's memory, followed by the numbers that it borrows.
#[repr(C)]
pub struct Handle<S> {
    /// Depends on the type and the address, to catch a wrong, stale or copied handle.
    seal: usize,
    sampler: S,
}

/// A sampler that can live in a [`Handle`].
pub trait Resident: Sized {
    type Real: Real;
    /// Differs between the kinds of sampler and between the precisions.
    const KIND: usize;
}

impl<S: Resident> Handle<S> {
    /// The bytes to hold a sampler and `numbers` more, at any alignment.
    pub fn size(numbers: usize) -> usize {
        let fixed = align_of::<Self>() - 1 + size_of::<Self>();
        numbers
            .saturating_mul(size_of::<S::Real>())
            .saturating_add(fixed)
    }

    /// Builds a sampler in `memory`, which must outlive every use of the handle.
    pub unsafe fn place(
        memory: *mut u8,
        size: usize,
        numbers: usize,
        build: impl FnOnce(&'static mut [S::Real]) -> Outcome<S>,
    ) -> Outcome<*mut Self> {
        const { assert!(align_of::<Self>() >= align_of::<S::Real>()) };
        check(memory, 0, 0)?;
        if size < Self::size(numbers) || Self::size(numbers) > isize::MAX as usize {
            return Err(AgnesiShortMemory);
        }
        let padding = memory.addr().wrapping_neg() % align_of::<Self>();
        // SAFETY: `size` covers the padding, the handle and the numbers, which do not overlap. Zero
        // bytes are valid floats, and they break the seal of any earlier sampler in this memory.
        unsafe {
            memory.write_bytes(0, Self::size(numbers));
            let handle = memory.add(padding).cast::<Self>();
            let sampler = build(slice::from_raw_parts_mut(handle.add(1).cast(), numbers))?;
            handle.write(Self {
                seal: Self::seal(handle),
                sampler,
            });
            Ok(handle)
        }
    }

    pub unsafe fn open<'a>(handle: *mut Self) -> Outcome<&'a mut S> {
        // SAFETY: the seal is read alone, and once it matches, `place` has written the rest.
        unsafe {
            match read(handle.cast::<usize>())? == Self::seal(handle) {
                true => Ok(&mut (*handle).sampler),
                false => Err(AgnesiBadHandle),
            }
        }
    }

    fn seal(handle: *mut Self) -> usize {
        !handle.addr() ^ S::KIND
    }
}
