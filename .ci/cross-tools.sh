# Source this, as root on Debian, from the repository's root. It installs the cross compilers,
# emulators and Rust targets that tests/targets.sh and the C examples need, and sets PATH for them.

. .ci/apt.sh
tools=$PWD/target/cross-tools

need_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross gcc-arm-none-eabi libnewlib-arm-none-eabi
command -v node >/dev/null || need_packages nodejs

# Unpacked rather than installed: Debian 12's QEMU would remove a newer qemu-utils.
if [ ! -d "$tools/qemu" ]; then
    mkdir -p "$tools/debs/partial"
    apt_get --download-only -o "Dir::Cache::archives=$tools/debs" \
        qemu-system-arm qemu-system-misc qemu-user
    find "$tools/debs" -name '*.deb' -exec dpkg -x {} "$tools/qemu" \;
fi
export PATH=$PATH:$tools/qemu/usr/bin
export LD_LIBRARY_PATH=$tools/qemu/usr/lib/x86_64-linux-gnu:$tools/qemu/lib/x86_64-linux-gnu

# Where rustup cannot add the targets, Debian's Rust builds their libraries from source.
if ! timeout 60 rustup target add thumbv7em-none-eabihf thumbv6m-none-eabi \
    riscv32imac-unknown-none-elf wasm32-unknown-unknown aarch64-unknown-linux-gnu; then
    need_packages rustc-web cargo-web rust-web-src rust-web-llvm lld-22
    export RUST_WITH_SOURCE=/usr/bin
fi
