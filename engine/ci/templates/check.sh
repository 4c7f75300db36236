#!/bin/bash
# Written by `warpbook ci`. Sets Warpbook up if need be, and checks a workspace with these
# arguments. With --set-up it stops after the first part. All that it fetches or builds goes to
# $WARPBOOK_HOME, which a CI service can cache.
set -euo pipefail
kit=$(dirname "$(realpath "$0")")
home=${WARPBOOK_HOME:-$HOME/warpbook-ci}
program=$home/program
export XDG_DATA_HOME=$home/data

# shellcheck source=scripts/setup.sh
source "$kit/scripts/setup.sh"
install_packages build
root=$program

unpack() {
    if [[ -e $kit/warpbook.url ]]; then
        has command curl || apt_install curl ca-certificates
        curl --fail --silent --show-error --location "$(<"$kit/warpbook.url")"
    else
        cat "$kit/warpbook.tar.gz"
    fi | tar -xz --no-same-owner --strip-components=1 -C "$program"
}

version=$(cat "$kit"/warpbook.* | sha256sum)
if [[ ! -e $program/version || $(<"$program/version") != "$version" ]]; then
    rm -rf "$program"
    mkdir -p "$program/build"
    unpack
    if [[ -e $program/CMakeLists.txt ]]; then
        build build warpbook -DBUILD_TESTING=OFF
    else
        ln -s ../bin/warpbook "$program/build/warpbook"
    fi
    "$program/build/warpbook" --version >&2
    echo "$version" >"$program/version"
fi
install_toolkit || exit 3
install_disassembler || true

[[ ${1:-} != --set-up ]] || exit 0
[[ ! -d $kit/course ]] || set -- --course "$kit/course" "$@"
exec "$program/build/warpbook" check --all @OPTIONS@ "$@"
