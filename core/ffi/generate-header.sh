#!/bin/sh
# Writes include/agnesi.h, or with --verify fails if that would change it.
# It needs `cargo install cbindgen`, which expands macros with an unstable compiler flag.
cd "$(dirname "$0")" && RUSTC_BOOTSTRAP=1 exec cbindgen --quiet --output include/agnesi.h "$@"
