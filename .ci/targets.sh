#!/usr/bin/env bash
# The firmware's promises: the same bits on six targets, no panic, and its sizes.
set -euo pipefail
cd "$(dirname "$0")/.."
. .ci/cross-tools.sh
. tests/targets/cargo.sh

(
    cd core/firmware
    cargo fmt --check
    # Debian's Rust, the fallback where rustup has no targets, comes without Clippy.
    [ -n "${RUST_WITH_SOURCE:-}" ] || cross thumbv7em-none-eabihf clippy --lib --examples -- -D warnings
)
# Each links whole programs on one core, so they run side by side, in folders of their own.
CARGO_TARGET_DIR=$PWD/target/same-bits tests/targets.sh &
failed=0
tests/targets/sizes.sh || failed=1
wait $! || failed=1
exit $failed
