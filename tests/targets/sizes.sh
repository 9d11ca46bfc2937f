#!/usr/bin/env bash
# Measures flash, RAM, stack and instructions on an emulated Cortex-M4F, in f32. Prints the tables
# of docs/embedded.md, and fails if a figure is over its target.
set -euo pipefail
shopt -s inherit_errexit
here=$(cd "$(dirname "$0")" && pwd)
. "$here/cargo.sh"
cd "$here/../../core/firmware"

triple=thumbv7em-none-eabihf
KiB=1024
failed=0

run() {
    cross $triple run --example "$@" </dev/null
}

# The words after KEY in a program's output.
field() {
    sed -n "s/^$1 //p" <<<"$2" | grep .
}

# Prints a table's cell, with its target if it has one.
cell() {
    local value=$1 target=${2:--}
    if [ "$target" = - ]; then
        printf ' %s |' "$value"
    elif [ "$value" -le "$target" ]; then
        printf ' %s (target %s) |' "$value" "$target"
    else
        printf ' %s (**misses** %s) |' "$value" "$target"
        failed=1
    fi
}

# RAM is static data and peak stack together.
size_row() {
    local example=$1 title=$2 PROFILE=small output stack longest text data bss
    output=$(run "$example")
    stack=$(field stack "$output")
    longest=$(field longest-call "$output")
    read -r text data bss _ < <(arm-none-eabi-size "target/$triple/small/examples/$example" | tail -n 1)
    printf '| %s |' "$title"
    cell $((text + data)) "$3"
    cell $((data + bss + stack)) "$4"
    cell "$stack" "$5"
    cell "$longest"
    echo
}

echo '| Program | Flash, bytes | RAM with stack | Stack | Longest call, instructions |'
echo '|---|---|---|---|---|'
size_row size_empty 'Start-up and printing alone' - - -
size_row size_classic 'Classic ABC, d = 4, 128 particles' $((24 * KiB)) - -
size_row size_abc 'Default ABC, d = 4, 128 particles' $((48 * KiB)) $((16 * KiB)) $((2 * KiB))
size_row size_mcmc 'Default MCMC, d = 10' $((48 * KiB)) $((12 * KiB)) -

costs=$(run costs)
battery=$(run battery)
printf '\n| Work | Instructions |\n|---|---|\n'
printf '| One classic proposal with the Gaussian simulator, d = 12 |'
cell "$(field proposal "$costs")" 3300
printf '\n| The longest pass of the battery example |'
cell "$(field longest-call "$battery")" 5000000

printf '\n\n| exp from | Instructions | Worst relative error |\n|---|---|---|\n'
field exp "$costs" | sed 's/ / | /g; s/.*/| & |/'

printf '\nThe battery example with micromath:\n%s\n' "$battery"
printf '\nWith libm:\n'
run battery --features libm-exp
exit $failed
