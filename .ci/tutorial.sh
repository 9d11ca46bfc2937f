#!/bin/bash
# Runs every code block of the tutorial, then checks each run against the exact posterior.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD

. .ci/apt.sh
need_packages r-base-core r-cran-posterior
python3 -m venv target/tutorial-venv
target/tutorial-venv/bin/pip install -q arviz pandas
cargo build --profile test --bin agnesi
export PATH=$root/target/debug:$root/target/tutorial-venv/bin:$PATH

blocks() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$root/docs/tutorial.md"; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
bash -euxo pipefail -c "$(blocks sh)"
blocks python | python3 -
blocks r | Rscript -
python3 "$root/tests/external/tutorial.py" parts/run parts-r/run parts-c/run parts/exact
