//! Cortex-M and RISC-V, talking to a debugger or an emulator by semihosting.

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry as reset;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry as reset;
use semihosting::io::{Write, stdout};

/// Writes to the debugger's console.
pub fn print(text: &str) {
    let _ = stdout().and_then(|mut console| console.write_all(text.as_bytes()));
}

/// Ends the emulation.
pub fn exit(success: bool) -> ! {
    semihosting::process::exit(i32::from(!success))
}

/// Makes a function that returns a `Result` the program's entry point.
#[macro_export]
macro_rules! entry {
    ($run:path) => {
        #[$crate::board::reset]
        fn reset() -> ! {
            $crate::board::exit($run().is_ok())
        }
    };
}

#[cfg(not(feature = "forbid-panics"))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // Showing the message would link `core::fmt` into every program.
    print("panicked\n");
    exit(false)
}

#[cfg(feature = "forbid-panics")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    // Nothing defines this, so the link fails unless the optimiser has removed every caller.
    unsafe extern "C" {
        safe fn a_panic_can_be_reached() -> !;
    }
    a_panic_can_be_reached()
}
