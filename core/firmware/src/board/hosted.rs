//! A computer with an operating system.

extern crate std;

/// Writes to standard output.
pub fn print(text: &str) {
    std::print!("{text}");
}

/// Makes a function that returns a `Result` the program's entry point.
#[macro_export]
macro_rules! entry {
    ($run:path) => {
        #[unsafe(no_mangle)]
        extern "C" fn main() -> core::ffi::c_int {
            $run().is_err().into()
        }
    };
}
