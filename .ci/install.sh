#!/usr/bin/env bash
# As a user outside the checkout who has the oldest Rust that we support: installs the command from
# git and from its package, and builds the README's example on the library from each.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD

workspace() { sed -n "s/^$1 = \"\(.*\)\"\$/\1/p" "$root/Cargo.toml"; }
version=$(workspace version)
oldest=$(workspace rust-version)
grep -q "Rust $oldest or later" README.md
export RUSTUP_TOOLCHAIN=$oldest.0
[[ $(rustc --version) == "rustc $oldest."* ]]

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# The builds share a folder, but a new one: Cargo takes an install of an older commit for fresh.
export CARGO_TARGET_DIR=$scratch/target
# They are not optimised, which would prove no more about what is shipped.
export CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0

# unpack NAME FOLDER FILES...: the package holds just these committed files of FOLDER, the licences,
# the README and Cargo's own.
unpack() {
    local name=$1 folder=$2
    shift 2
    mkdir "$scratch/$name"
    tar -xzf "$CARGO_TARGET_DIR/package/$name-$version.crate" -C "$scratch/$name" --strip-components 1
    diff <(find "$scratch/$name" -type f -printf '%P\n' | sort) <({
        git -C "$folder" ls-files "$@"
        printf '%s\n' LICENSE-{APACHE,MIT} README.md Cargo.{lock,toml,toml.orig} .cargo_vcs_info.json
    } | sort)
    for file in LICENSE-{APACHE,MIT} README.md; do
        cmp "$file" "$scratch/$name/$file"
    done
}

# try_command SOURCE...: installs the command, and runs a new model and a built-in one.
try_command() {
    cargo install --quiet --debug --locked --root . "$@"
    bin/agnesi new mine --language c
    bin/agnesi abc mine/model.toml --quiet --refine off --out run
    test -s run/report.html
    bin/agnesi mcmc student-t --dim 2 --draws 2000 --quiet
}

# try_library SOURCE...: runs the README's example in a new crate.
try_library() {
    cargo new --quiet first
    sed -n '/^```rust$/,/^```$/{/^```/!p}' "$root/README.md" >first/src/main.rs
    (cd first && cargo add --quiet agnesi "$@" && cargo run --quiet)
}

cargo package --quiet --locked --workspace --no-verify --allow-dirty
unpack agnesi core src examples
unpack agnesi-harness . harness docs CHANGELOG.md
mkdir "$scratch"/from-{git,packages}

cd "$scratch/from-git"
try_command --git "file://$root"
try_library --git "file://$root"

# The harness asks a registry for the library, so the library's package stands in for that. Cargo
# changes only that entry of the lock file.
cd "$scratch/agnesi-harness"
patch="patch.crates-io.agnesi.path='$scratch/agnesi'"
cargo update --quiet --config "$patch" agnesi
cd "$scratch/from-packages"
try_command --path "$scratch/agnesi-harness" --config "$patch"
try_library --path "$scratch/agnesi"
