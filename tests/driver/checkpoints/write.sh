#!/usr/bin/env bash
# Records how the checkpoints beside it were written: `write.sh path/to/agnesi`.
# Those of a release stay as they are. A new format gets new files, next to the old ones.
set -euo pipefail
agnesi=$1 here=$(dirname "$0") runs=$(mktemp -d)
trap 'rm -r "$runs"' EXIT

write() {
    # Runs this short end with a doubtful verdict.
    "$agnesi" "${@:2}" --quiet --out "$runs/$1" >/dev/null || [ $? = 3 ]
    cp "$runs/$1/checkpoint" "$here/$1"
}

write classic abc gaussian --dim 2 --particles 300 --method classic --budget 1000
write auto abc gaussian --dim 2 --particles 300 --distance learnt --budget 1000
write mcmc mcmc gaussian --dim 2 --chains 2 --draws 200
