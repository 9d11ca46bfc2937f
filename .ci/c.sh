#!/bin/bash
# The C interface: its header is up to date, and C programs get Rust's bits on the host and on a Cortex-M4F.
set -euo pipefail
cd "$(dirname "$0")/.."
. .ci/cross-tools.sh
cargo install --quiet --debug --locked cbindgen --version 0.29.4 --root target/cbindgen
export PATH=$PWD/target/cbindgen/bin:$PATH

cd core/ffi
cargo fmt --check
cargo clippy --lib --examples -- -D warnings
./generate-header.sh --verify
tests/run.sh
