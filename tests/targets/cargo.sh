# Source this. `cross TRIPLE COMMAND ARGUMENTS...` runs a Cargo command for a target, in the profile
# that PROFILE names, or else in release.
#
# It uses the target's prebuilt libraries where they are installed (`rustup target add`).
# Otherwise it builds them, with the toolchain whose `bin` folder RUST_WITH_SOURCE names, or else
# with the default one, which then needs the rust-src component.
cross() {
    local triple=$1 command=$2 libraries=core
    shift 2
    if [ -d "$(rustc --print target-libdir --target "$triple")" ]; then
        cargo "$command" --quiet --profile "${PROFILE:-release}" --target "$triple" "$@"
    else
        [[ $triple == *-linux-* ]] && libraries=std,panic_abort
        PATH=${RUST_WITH_SOURCE:+$RUST_WITH_SOURCE:}$PATH RUSTC_BOOTSTRAP=1 \
            cargo "$command" --quiet --profile "${PROFILE:-release}" --target "$triple" "-Zbuild-std=$libraries" "$@"
    fi
}
