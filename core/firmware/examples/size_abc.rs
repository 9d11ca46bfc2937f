//! The size of the default ABC with 4 parameters, 4 summaries and 128 particles.
#![no_std]
#![no_main]

use agnesi::abc::{self, Abc, Settings};
use agnesi_firmware::{entry, meter, models};
use static_cell::ConstStaticCell;

const LEN: usize = abc::memory_len(128, 4, 4);
static MEMORY: ConstStaticCell<[f32; LEN]> = ConstStaticCell::new([0.0; LEN]);

entry!(main_loop);

fn main_loop() -> Result<(), agnesi::Error> {
    meter::report(|| {
        let settings = Settings::new(128).budget(20_000);
        let mut abc = Abc::new(models::wide_box()?, [0.5; 4], settings, MEMORY.take())?;
        meter::longest_abc_call(&mut abc, models::gaussian::<f32, 4>)
    })
}
