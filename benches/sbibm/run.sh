#!/usr/bin/env bash
# Scores the default ABC on seven tasks of the sbibm benchmark. Try --help.
set -euo pipefail
cd "$(dirname "$0")/../.."
. benches/venv.sh
enter_venv sbibm-venv benches/sbibm/requirements.txt
# Only the wheel's data files are read, so its dependencies are not needed.
wheel=target/sbibm/sbibm-1.1.0-py2.py3-none-any.whl
[ -f $wheel ] || pip download --quiet --no-deps sbibm==1.1.0 --dest target/sbibm
exec python benches/sbibm/score.py $wheel "$@"
