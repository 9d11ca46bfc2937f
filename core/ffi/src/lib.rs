//! The C interface of agnesi. The doc comments of exported items become `include/agnesi.h`.
//!
//! Each function is written once, and `duplicate_item` makes its `float` and `double` forms. Raw
//! pointers are turned into references only in [`pointer`]. Structs from C hold enums as plain
//! integers, since C may put any value there.
#![no_std]
#![allow(non_camel_case_types, reason = "exported types have their C names")]

mod abc;
mod math;
mod mcmc;
mod pointer;
mod prior;
mod status;
mod stream;

/// The most parameters, and the most summaries. Every point takes this much room.
const CAPACITY: usize = match option_env!("AGNESI_CAPACITY") {
    None => 32,
    Some(text) => match usize::from_str_radix(text, 10) {
        Ok(capacity) => capacity,
        Err(_) => panic!("AGNESI_CAPACITY must be a whole number"),
    },
};

type List<T> = heapless::Vec<T, CAPACITY>;

/// The most parameters, and the most summaries, that this build takes.
#[unsafe(no_mangle)]
pub extern "C" fn agnesi_capacity() -> usize {
    CAPACITY
}

/// Nothing reaches it, which `tests/run.sh` checks by linking for a Cortex-M4F without `abort`.
#[cfg(not(any(unix, windows)))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
