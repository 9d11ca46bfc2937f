//! The little that differs between targets: how a program starts, prints and ends.

#[cfg_attr(target_os = "none", path = "bare_metal.rs")]
#[cfg_attr(target_family = "wasm", path = "wasm.rs")]
#[cfg_attr(any(unix, windows), path = "hosted.rs")]
mod platform;

pub use platform::*;

/// The debugger's console, or standard output.
pub struct Console;

impl core::fmt::Write for Console {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        platform::print(text);
        Ok(())
    }
}

/// Prints a line on any target.
#[macro_export]
macro_rules! println {
    ($($argument:tt)*) => {{
        use core::fmt::Write as _;
        let _ = writeln!($crate::board::Console, $($argument)*);
    }};
}
