# shellcheck shell=bash disable=SC2034
# What the scripts share. Source it.
set -euo pipefail

ROOT=$(cd -P "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TOOLS=${RANKLE_TOOLS:-$HOME/.cache/rankle}
OUT=${CARGO_TARGET_DIR:-$ROOT/target}
PATH=$PATH:$TOOLS/bin

die() {
    echo "$(basename "$0"): $*" >&2
    exit 1
}

# Prints the comment at the head of the running script.
usage() {
    sed -n '2,/^$/s/^# \{0,1\}//p' "$0" >&2
    exit 2
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need PROGRAM GROUP: stops unless PROGRAM, which `scripts/tools GROUP` installs, is there.
need() {
    command -v "$1" >/dev/null || die "$1 is missing; run scripts/tools $2"
}

rust_fact() {
    rustc -vV | sed -n "s/^$1: //p"
}

# Rust's name for a target, given that name or a short one.
triple() {
    case $1 in
    host) rust_fact host ;;
    m4f) echo thumbv7em-none-eabihf ;;
    m0) echo thumbv6m-none-eabi ;;
    rv32) echo riscv32imc-unknown-none-elf ;;
    aarch64) echo aarch64-unknown-linux-gnu ;;
    wasm) echo wasm32-unknown-unknown ;;
    *) echo "$1" ;;
    esac
}

# Whether Rust has a compiled core library for this target.
has_core() {
    [ -d "$(rustc --print target-libdir --target "$(triple "$1")")" ]
}

# Where `scripts/tools` keeps a copy of the toolchain that can compile `core` itself.
source_toolchain() {
    echo "$TOOLS/rust-$(rust_fact release)"
}

version() {
    sed -n 's/^version = "\(.*\)"/\1/p' "$ROOT/Cargo.toml"
}
