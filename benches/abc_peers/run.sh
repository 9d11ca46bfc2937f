#!/usr/bin/env bash
# Times agnesi beside a NumPy baseline, ELFI and pyABC, on one core. Try --help.
set -euo pipefail
cd "$(dirname "$0")/../.."
. benches/venv.sh
enter_venv abc-peers-venv benches/abc_peers/requirements.txt
[ -n "${AGNESI:-}" ] || cargo build --release --quiet
exec python benches/abc_peers/compare.py "${AGNESI:-target/release/agnesi}" "$@"
