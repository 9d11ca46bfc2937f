#!/usr/bin/env bash
# As a user outside the checkout: installs the command and runs the main job, then builds the
# README's example in a new crate.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cargo install --quiet --locked --git "file://$root" --root . --target-dir "$root/target/install"
bin/agnesi abc influenza --quiet

cargo new --quiet first
cd first
cargo add --quiet agnesi --git "file://$root"
sed -n '/^```rust$/,/^```$/{/^```/!p}' "$root/README.md" >src/main.rs
cargo run --quiet --release
