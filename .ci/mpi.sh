#!/bin/bash
# Runs both samplers on 2 and 3 ranks of this host, and compares their files with one thread's.
set -euo pipefail
cd "$(dirname "$0")/.."
. .ci/apt.sh
need_packages mpich libmpich-dev libclang-dev pkg-config
cargo clippy --features mpi -- -D warnings
cargo build --profile test --features mpi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp target/debug/agnesi benches/scaling/model.toml "$work"
cc -O2 -o "$work/sleeper" benches/scaling/sleeper.c
cd "$work"

export UCX_TLS=self,sm
launch=(timeout 300 mpiexec -launcher fork -hosts 127.0.0.1 -n)

# ends CODES COMMAND...: the command's exit code must be one of CODES, as in "0 3".
ends() {
    local codes=$1 code=0
    shift
    "$@" >stdout 2>stderr || code=$?
    [[ " $codes " == *" $code "* ]] || { echo "exit $code, not $codes: $*"; cat stderr; exit 1; }
}

same() {
    diff -r -x calls -x checkpoint "$1" "$2"
}

while read -r -u 3 -a arguments; do
    rm -rf alone 2 3
    ends "0 3" ./agnesi "${arguments[@]}" --threads 1 --out alone
    mv stdout expected
    for ranks in 2 3; do
        ends "0 3" "${launch[@]}" $ranks ./agnesi "${arguments[@]}" --threads $((4 - ranks)) --out $ranks
        same alone $ranks
        diff expected stdout
    done
    echo "same bytes: ${arguments[*]}"
done 3<<END
abc influenza --budget 2e4
abc banana --dim 4 --method classic --budget 1e5 --replicates 2
mcmc student-t --dim 3 --chains 5 --draws 2000
END

slow=(./agnesi abc model.toml --budget 1500)
ends "0 3" "${slow[@]}" --threads 32 --out whole
"${launch[@]}" 3 "${slow[@]}" --out broken --save-every 0.1 >/dev/null 2>&1 &
until [[ -e broken/checkpoint ]]; do kill -0 $!; sleep 0.1; done
kill -TERM $!
wait $! || true
[[ ! -e broken/draws.csv ]]
ends "0 3" "${launch[@]}" 2 "${slow[@]}" --threads 8 --out broken
grep -q "going on from the checkpoint" stderr
cmp whole/draws.csv broken/draws.csv
cmp whole/particles.csv broken/particles.csv
echo "same bytes: stopped on 3 ranks and resumed on 2"

ends 2 "${launch[@]}" 3 "${slow[@]}" --seed 2 --out broken
[[ $(grep -c "a different run" stderr) == 1 ]]
echo "a refusal ends every rank, with one message"
