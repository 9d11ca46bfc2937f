//! The size of the default ABC with 4 parameters, 4 summaries and 128 particles.
#![no_std]
#![no_main]

use agnesi::abc::Settings;
use agnesi_firmware::{entry, meter};
use static_cell::ConstStaticCell;

const LEN: usize = Settings::<f32>::new(128).memory_len(4, 4);
static MEMORY: ConstStaticCell<[f32; LEN]> = ConstStaticCell::new([0.0; LEN]);

entry!(main_loop);

fn main_loop() -> Result<(), agnesi::Error> {
    meter::report(|| meter::abc(|| Settings::new(128), MEMORY.take()))
}
