//! Start-up, printing and the meter alone: what every other size includes.
#![no_std]
#![no_main]

agnesi_firmware::entry!(main_loop);

fn main_loop() -> Result<(), agnesi::Error> {
    agnesi_firmware::meter::report(|| Ok(0))
}
