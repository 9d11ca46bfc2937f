#!/usr/bin/env bash
# Checks that seeded runs of both samplers give the same bits on six targets, and that no panic or
# allocator can be reached. docs/embedded.md lists the tools that it needs.
#
#   tests/targets.sh [TRIPLE...]   checks every target, or those named
#   tests/targets.sh --pin         records this computer's digests, after a deliberate change
set -uo pipefail
tests=$(cd "$(dirname "$0")" && pwd)
. "$tests/targets/cargo.sh"
cd "$tests/../core/firmware" || exit

pinned=$tests/targets/digests.txt
host=$(rustc --print host-tuple)
bare_metal=(thumbv7em-none-eabihf thumbv6m-none-eabi riscv32imac-unknown-none-elf)
triples=("$host" aarch64-unknown-linux-gnu "${bare_metal[@]}" wasm32-unknown-unknown)
[ $# = 0 ] || triples=("$@")
failed=0

fail() {
    echo "$1: FAILED, $2"
    failed=1
    return 1
}

digests() {
    # The Cortex-M0 has too little flash for the faster build.
    local PROFILE=release
    [[ $1 == thumbv6m-* ]] && PROFILE=small
    cross "$1" run --example digests </dev/null
}

same_bits() {
    local triple=$1 expected=$host_digests found=$host_digests
    # Only the small runs fit the Cortex-M0's 16 KiB.
    [[ $triple == thumbv6m-* ]] && expected=$(grep '^small' <<<"$expected")
    if [ "$triple" = "$host" ]; then
        expected=$(<"$pinned")
    else
        found=$(digests "$triple") || fail "$triple" "could not build or run: $found" || return
    fi
    diff <(echo "$expected") <(echo "$found") || fail "$triple" "the digests differ" || return
    result="the same bits in $(grep -c . <<<"$found") runs"
}

link() {
    # The program is never run, and is larger than some boards' flash.
    cross "$1" rustc --example no_panic --features "forbid-panics${2:+,$2}" -- \
        -Clink-arg=--defsym=_flash_length=4M 2>&1
}

# A control passes only by failing for the expected reason.
no_panic() {
    local triple=$1 log PROFILE=release
    log=$(link "$triple" write-checkpoints) || fail "$triple" "no_panic does not link: $log" || return
    PROFILE=small
    log=$(link "$triple") || fail "$triple" "no_panic does not link when small: $log" || return
    [[ $(link "$triple" control-panic) == *"undefined symbol: a_panic_can_be_reached"* ]] ||
        fail "$triple" "a planted panic was not caught" || return
    [[ $(link "$triple" control-allocation) == *"no global memory allocator"* ]] ||
        fail "$triple" "a planted allocation was not caught" || return
    result+=", no panic, no allocator"
}

host_digests=$(digests "$host") || fail "$host" "could not build or run: $host_digests" || exit
if [ "${1:-}" = --pin ]; then
    tee "$pinned" <<<"$host_digests"
    exit
fi
for triple in "${triples[@]}"; do
    same_bits "$triple" || continue
    if [[ " ${bare_metal[*]} " == *" $triple "* ]]; then
        no_panic "$triple" || continue
    fi
    echo "$triple: ok, $result"
done
exit $failed
