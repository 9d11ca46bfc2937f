#!/usr/bin/env bash
# Times agnesi's MCMC beside nuts-rs and emcee, on one core. Arguments pick targets by name.
set -euo pipefail
cd "$(dirname "$0")/../.."
. benches/venv.sh
enter_venv mcmc-peers-venv benches/peers/requirements.txt
cd benches/peers
# agnesi picks its instructions at run time; the gradients for nuts-rs need the flag.
RUSTFLAGS="-C target-cpu=native" exec cargo run --release --quiet --example compare -- "$@"
