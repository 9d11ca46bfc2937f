//! Picks the processor's widest vector instructions at run time.
//!
//! The choice changes speed and never a result. Off x86-64, or without the `simd` feature, there is
//! nothing to pick and [`run`] only calls its argument.

/// A set of vector instructions that [`run`] can pick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InstructionSet {
    /// What every processor of the target has: SSE2, NEON or none.
    Baseline,
    /// AVX2.
    Avx2,
    /// AVX-512, as on Ice Lake, Zen 4 and later.
    Avx512,
}

impl InstructionSet {
    /// Every set, narrowest first.
    pub const ALL: [Self; 3] = [Self::Baseline, Self::Avx2, Self::Avx512];
}

/// Runs `work` compiled for the widest instructions at hand.
///
/// Only code that is inlined into `work` gains. Mark the closure, and every function that it calls
/// in its hot loop, `#[inline(always)]`.
#[inline(always)]
pub fn run<R>(work: impl FnOnce() -> R) -> R {
    platform::run(work)
}

/// The instructions that [`run`] uses now.
pub fn current() -> InstructionSet {
    platform::current()
}

/// Keeps [`run`] to `widest` or narrower in the whole process, to compare instruction sets.
pub fn limit(widest: InstructionSet) {
    platform::limit(widest);
}

#[cfg(all(feature = "simd", target_arch = "x86_64", any(unix, windows)))]
mod platform {
    use core::sync::atomic::{AtomicU8, Ordering::Relaxed};

    use fearless_simd::x86::{Avx2, Avx512};
    use fearless_simd::{Level, Simd};

    use super::InstructionSet;

    static LIMIT: AtomicU8 = AtomicU8::new(InstructionSet::Avx512 as u8);

    #[inline]
    fn allowed() -> (Option<Avx512>, Option<Avx2>) {
        let (level, limit) = (Level::new(), LIMIT.load(Relaxed));
        (
            level
                .as_avx512()
                .filter(|_| limit >= InstructionSet::Avx512 as u8),
            level
                .as_avx2()
                .filter(|_| limit >= InstructionSet::Avx2 as u8),
        )
    }

    #[inline(always)]
    pub fn run<R>(work: impl FnOnce() -> R) -> R {
        match allowed() {
            (Some(avx512), _) => avx512.vectorize(work),
            (_, Some(avx2)) => avx2.vectorize(work),
            _ => baseline(work),
        }
    }

    /// Kept out of the caller, whose stack frame would otherwise pay for it on every path.
    #[inline(never)]
    fn baseline<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    pub fn current() -> InstructionSet {
        match allowed() {
            (Some(_), _) => InstructionSet::Avx512,
            (_, Some(_)) => InstructionSet::Avx2,
            _ => InstructionSet::Baseline,
        }
    }

    pub fn limit(widest: InstructionSet) {
        LIMIT.store(widest as u8, Relaxed);
    }
}

#[cfg(not(all(feature = "simd", target_arch = "x86_64", any(unix, windows))))]
mod platform {
    use super::InstructionSet;

    #[inline(always)]
    pub fn run<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    pub fn current() -> InstructionSet {
        InstructionSet::Baseline
    }

    pub fn limit(_: InstructionSet) {}
}
