//! The agnesi command.

fn main() -> std::process::ExitCode {
    agnesi_harness::cli::main()
}
