//! What the example programs share. See `docs/embedded.md` at the root of the repository.
#![no_std]

pub mod board;
#[cfg(all(target_arch = "arm", target_abi = "eabihf", target_os = "none"))]
pub mod meter;
pub mod models;
