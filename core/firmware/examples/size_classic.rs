//! The size of classic ABC with 4 parameters, 4 summaries and 128 particles.
#![no_std]
#![no_main]

use agnesi::abc::{self, Classic, Settings};
use agnesi_firmware::{entry, meter};
use static_cell::ConstStaticCell;

const LEN: usize = abc::memory_len(128, 4, 4);
static MEMORY: ConstStaticCell<[f32; LEN]> = ConstStaticCell::new([0.0; LEN]);

entry!(main_loop);

fn main_loop() -> Result<(), agnesi::Error> {
    meter::report(|| meter::abc(|| Settings::classic(128, Classic::default()), MEMORY.take()))
}
