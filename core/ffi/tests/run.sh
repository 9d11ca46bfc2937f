#!/bin/bash
# Builds the C programs in float and in double, and runs them on the host and on an emulated
# Cortex-M4F. The examples must print the digests that their Rust twin prints.
# It needs cc, arm-none-eabi-gcc with newlib, and qemu-system-arm.
set -euo pipefail
cd "$(dirname "$0")/.."
. ../../tests/targets/cargo.sh
unset CARGO_TARGET_DIR

m4=thumbv7em-none-eabihf
cargo build --quiet --release
PROFILE=small cross $m4 build
expected=$(cargo run --quiet --release --example twin)
flags=(-std=c11 -O2 -ffp-contract=off -Wall -Wextra -Wpedantic -Werror -Iinclude -Iexamples)

host() {
    cc "${flags[@]}" "$1.c" target/release/libagnesi.a -lm -Wl,--gc-sections -o "$1" &&
        "$1"
}

cortex-m4() {
    arm-none-eabi-gcc "${flags[@]}" -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 \
        --specs=rdimon.specs "$1.c" examples/cortex_m4.c target/$m4/small/libagnesi.a -lm \
        -Wl,--gc-sections,--section-start=.vectors=0,-u,vectors,-z,noexecstack -o "$1.elf" &&
        timeout 300 qemu-system-arm -M mps2-an386 -display none -serial none -monitor none \
            -nic none -semihosting -kernel "$1.elf"
}

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

for source in examples/abc.c examples/mcmc.c tests/interface.c; do
    name=$(basename $source .c)
    cp $source "target/$name-float.c"
    sed 's/_f32/_f64/g; s/\bfloat\b/double/g' $source >"target/$name-double.c"
    for precision in float double; do
        for machine in host cortex-m4; do
            $machine "target/$name-$precision" >target/output ||
                fail "$name in $precision on the $machine: $(cat target/output)"
            result="$name $precision $(tail -n 1 target/output)"
            [[ $source == tests/* ]] || grep -qxF "$result" <<<"$expected" ||
                fail "$machine printed '$result', but Rust printed:"$'\n'"$expected"
            echo "ok $machine $result"
        done
    done
done

c++ -fsyntax-only -Wall -Werror -x c++ include/agnesi.h

# Links the functions that a file names, with no C library, and prints their size in bytes.
link_alone() {
    local functions
    functions=$(grep -oP '\bagnesi_\w+(?=\()' "$1" | sed 's/^/--require-defined=/')
    arm-none-eabi-ld --gc-sections -e agnesi_status_text -z noexecstack $functions \
        target/$m4/small/libagnesi.a -o target/alone.elf &&
        arm-none-eabi-size target/alone.elf | awk 'END { print $1 + $2 }'
}

# A panic would need abort, and a heap malloc.
for file in include/agnesi.h examples/abc.c examples/mcmc.c; do
    bytes=$(link_alone $file) || fail "the functions of $file need a C library"
    echo "ok no panic or heap behind $file: $bytes bytes of flash"
done
