#!/usr/bin/env bash
# Runs every experiment at its reduced size, and the accuracy benchmark once.
set -euo pipefail
cd "$(dirname "$0")/.."

out=target/reproduction
rm -rf $out
cargo run --quiet --profile test -- reproduce --quiet --out $out
# A claim about something that no case measured shows as NaN.
if grep -n NaN $out/claims.md || grep -l NaN $out/report.html; then
    echo "a claim has no measurement" >&2
    exit 1
fi

cargo bench --quiet --profile test --bench accuracy -- gaussian --dim 3 --seeds 3 -- --budget 1e5
