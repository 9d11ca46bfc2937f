//! Estimates a battery cell's equivalent circuit from eight ADC readings around a load step, a
//! little in each pass of the main loop.
//!
//!     cargo run --release --target thumbv7em-none-eabihf --example battery
#![no_std]
#![no_main]

use agnesi::abc::{self, Abc, Settings};
use agnesi::prior::{Independent, Marginal};
use agnesi::{Error, Stream, math};
use agnesi_firmware::{meter, println};
use static_cell::ConstStaticCell;

/// A voltage source in series with a resistor, and with a resistor and capacitor in parallel.
type Cell = [f32; 4];
const NAMES: [&str; 4] = [
    "open circuit, V",
    "series, ohm",
    "polarisation, ohm",
    "time constant, s",
];

/// Seconds after the load is switched on. The first reading is taken before it.
const TIMES: [f32; 8] = [-1.0, 0.05, 2.0, 5.0, 10.0, 20.0, 40.0, 90.0];
const LOAD_AMPS: f32 = 2.0;
/// A 12-bit ADC over 5 V, with noise before the rounding.
const VOLTS_PER_COUNT: f32 = 5.0 / 4096.0;
const NOISE_COUNTS: f32 = 0.8;

const PARTICLES: usize = 128;
const PROPOSALS_PER_PASS: u32 = 16;
const LEN: usize = abc::memory_len(PARTICLES, NAMES.len(), TIMES.len());
static MEMORY: ConstStaticCell<[f32; LEN]> = ConstStaticCell::new([0.0; LEN]);

/// What the ADC would read from this cell. Rounding needs no likelihood: it is only simulated.
fn readings(cell: &Cell, rng: &mut Stream, exp: impl Fn(f32) -> f32) -> [f32; 8] {
    let &[open_circuit, series, polarisation, time_constant] = cell;
    TIMES.map(|time| {
        let ohms = if time < 0.0 {
            0.0
        } else {
            series + polarisation * (1.0 - exp(-time / time_constant))
        };
        let counts = (open_circuit - LOAD_AMPS * ohms) / VOLTS_PER_COUNT;
        math::round(rng.normal(counts, NOISE_COUNTS)).clamp(0.0, 4095.0)
    })
}

fn simulate(cell: &Cell, rng: &mut Stream) -> [f32; 8] {
    if cfg!(feature = "libm-exp") {
        readings(cell, rng, libm::expf)
    } else {
        readings(cell, rng, micromath::F32Ext::exp)
    }
}

agnesi_firmware::entry!(main_loop);

fn main_loop() -> Result<(), Error> {
    // An emulator has no battery, so this one stands in for the hardware.
    let truth = [3.92, 0.045, 0.03, 14.0];
    let observed = readings(&truth, &mut Stream::new(1), libm::expf);

    let prior = Independent::new([
        Marginal::uniform(3.0, 4.2)?,
        Marginal::log_uniform(0.005, 0.3)?,
        Marginal::log_uniform(0.005, 0.3)?,
        Marginal::log_uniform(1.0, 100.0)?,
    ]);
    let settings = Settings::new(PARTICLES).budget(30_000);
    let mut abc = Abc::new(prior, observed, settings, MEMORY.take())?;
    let mut batch = abc.round().batch::<1>();

    let (mut passes, mut longest, mut total) = (0, 0, 0);
    loop {
        // The control work of each pass goes here: read sensors, drive outputs, feed the watchdog.
        let (stop, cost) =
            meter::instructions(|| abc.advance(&mut simulate, &mut batch, PROPOSALS_PER_PASS));
        (passes, longest, total) = (passes + 1, longest.max(cost), total + cost);
        if let Some(stop) = stop? {
            println!("{stop} after {passes} passes and {total} instructions");
            break;
        }
    }
    println!("longest-call {longest}");
    for (((name, mean), sd), truth) in NAMES.iter().zip(abc.mean()).zip(abc.sd()).zip(truth) {
        println!("{name}: {mean:.4} +- {sd:.4} (truly {truth})");
    }
    Ok(())
}
