//! WebAssembly without an operating system; `run-wasm.mjs` is its host.

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    #[link_name = "print"]
    safe fn host_print(address: *const u8, length: usize);
}

/// Hands text to the host.
pub fn print(text: &str) {
    host_print(text.as_ptr(), text.len());
}

/// Makes a function that returns a `Result` the program's entry point.
#[macro_export]
macro_rules! entry {
    ($run:path) => {
        #[unsafe(no_mangle)]
        extern "C" fn start() -> bool {
            $run().is_ok()
        }
    };
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    crate::println!("{info}");
    core::arch::wasm32::unreachable()
}
