#!/usr/bin/env bash
# The comparison with nuts-rs is a workspace of its own, which no other check compiles.
set -euo pipefail
cd "$(dirname "$0")/../benches/peers"
cargo fmt --check
cargo clippy --all-targets -- -D warnings
