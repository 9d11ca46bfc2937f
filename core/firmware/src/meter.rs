//! Counts instructions and stack on QEMU's `mps2-an386`, a Cortex-M4F.

use core::hint::black_box;

use agnesi::abc::{Abc, Model};
use agnesi::{Point, prior::Prior};
use cortex_m::peripheral::{SYST, syst::SystClkSource};

/// With `-icount shift=0` an instruction takes 1 ns, and this board's SysTick runs at 25 MHz.
const INSTRUCTIONS_PER_TICK: u32 = 40;
/// SysTick counts down through 24 bits.
const TICK_MASK: u32 = 0x00ff_ffff;
const PAINT: u32 = 0xc0de_5a5a;

/// Runs `work` and counts its instructions, to the nearest 40 and up to 671 million.
///
/// These are not cycles: a division or a taken branch counts as one.
pub fn instructions<R>(work: impl FnOnce() -> R) -> (R, u32) {
    // SAFETY: nothing else in these programs uses SysTick, and they enable no interrupts.
    let mut timer = unsafe { cortex_m::Peripherals::steal() }.SYST;
    if !timer.is_counter_enabled() {
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload(TICK_MASK);
        timer.clear_current();
        timer.enable_counter();
    }
    let before = SYST::get_current();
    let result = black_box(work());
    let ticks = before.wrapping_sub(SYST::get_current()) & TICK_MASK;
    (result, ticks * INSTRUCTIONS_PER_TICK)
}

/// Runs `work` and finds the most bytes of stack that it used, on the paths that ran.
pub fn stack<R>(work: fn() -> R) -> (R, usize) {
    let floor = cortex_m_rt::heap_start();
    let words = (cortex_m::register::msp::read() as usize - floor as usize) / 4;
    for word in 0..words {
        // SAFETY: there is no heap, so the RAM between the statics and the stack pointer is unused.
        unsafe { floor.add(word).write_volatile(PAINT) };
    }
    // Through an opaque pointer, so that its frame is not merged into this one.
    let result = black_box(work)();
    // SAFETY: as above.
    let untouched =
        (0..words).take_while(|&word| unsafe { floor.add(word).read_volatile() } == PAINT);
    (result, 4 * (words - untouched.count()))
}

/// Runs `work`, which returns the instructions of its longest call, and prints what it used.
pub fn report(work: fn() -> Result<u32, agnesi::Error>) -> Result<(), agnesi::Error> {
    let (longest_call, bytes) = stack(work);
    crate::println!("stack {bytes}\nlongest-call {}", longest_call?);
    Ok(())
}

/// Runs ABC to its end, one proposal or weight at a time. Returns the longest call's instructions.
#[inline(always)]
pub fn longest_abc_call<P: Prior<Point: Point<Real = f32>>, S: Point<Real = f32>>(
    abc: &mut Abc<'_, P, S>,
    mut model: impl Model<P::Point, S>,
) -> Result<u32, agnesi::Error> {
    let (mut batch, mut longest) = (abc.round().batch::<1>(), 0);
    loop {
        let (stop, cost) = instructions(|| abc.advance(&mut model, &mut batch, 1));
        longest = longest.max(cost);
        if stop?.is_some() {
            black_box((abc.mean(), abc.sd()));
            return Ok(longest);
        }
    }
}
