//! Counts instructions and stack on QEMU's `mps2-an386`, a Cortex-M4F.

use core::hint::black_box;

use agnesi::abc::{Abc, Settings};
use agnesi::{Error, prior::Uniform};
use cortex_m::peripheral::{SYST, syst::SystClkSource};
use static_cell::StaticCell;

use crate::{board, models};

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
pub fn report(work: fn() -> Result<u32, Error>) -> Result<(), Error> {
    let (longest_call, bytes) = stack(work);
    print_field("stack ", bytes as u32);
    print_field("longest-call ", longest_call?);
    Ok(())
}

/// Without `core::fmt`, which the samplers do not need and should not be charged for.
fn print_field(name: &str, value: u32) {
    board::print(name);
    for power in (0..=value.max(1).ilog10()).rev() {
        let digit = char::from(b'0' + (value / 10u32.pow(power) % 10) as u8);
        board::print(digit.encode_utf8(&mut [0; 4]));
    }
    board::print("\n");
}

type Sampler = Abc<'static, Uniform<[f32; 4]>, [f32; 4]>;

/// Runs ABC on the Gaussian problem, one proposal or weight at a time, with the sampler in a
/// `static`. Returns the instructions of the longest call.
pub fn abc(
    settings: impl FnOnce() -> Settings<'static, f32>,
    memory: &'static mut [f32],
) -> Result<u32, Error> {
    run(set_up(settings, memory)?)
}

// These two are kept out of line, so that their frames are not on the stack together.
#[inline(never)]
fn set_up(
    settings: impl FnOnce() -> Settings<'static, f32>,
    memory: &'static mut [f32],
) -> Result<&'static mut Sampler, Error> {
    static SAMPLER: StaticCell<Sampler> = StaticCell::new();
    let settings = settings().budget(20_000);
    Ok(SAMPLER.init(Abc::new(models::wide_box()?, [0.5; 4], settings, memory)?))
}

#[inline(never)]
fn run(abc: &mut Sampler) -> Result<u32, Error> {
    let (mut batch, mut longest) = (abc.round().batch::<1>(), 0);
    loop {
        let (stop, cost) =
            instructions(|| abc.advance(&mut models::gaussian::<f32, 4>, &mut batch, 1));
        longest = longest.max(cost);
        if stop?.is_some() {
            black_box((abc.mean(), abc.sd()));
            return Ok(longest);
        }
    }
}
