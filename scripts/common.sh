# What the scripts share. They source this file.
# shellcheck shell=bash disable=SC2034
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(ninja-build)  # Beside GCC 16 and CMake 4.4, which Debian 12 does not have.
example_packages=(libassimp-dev libcli11-dev libpng-dev nlohmann-json3-dev zlib1g-dev)
test_packages=(git python3 libboost-context-dev libgtest-dev libeigen3-dev libboost-dev libopenvdb-dev libopenmpi-dev)
test_packages+=(libtrilinos-kokkos-dev libtrilinos-kokkos-kernels-dev)

# Installs the Debian packages that are missing. On another system it names them, and carries on.
need_packages() {
  if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    echo "This needs your system's equivalents of these Debian packages: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  {
    "${as_root[@]}" apt-get update -qq || true  # One broken source must not stop the others.
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
  } >/dev/null || {
    echo "Could not install them. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  }
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    echo "$output" >&2
    exit 1
  }
}

# configure PRESET [CMAKE_OPTION...]
configure() {
  quietly cmake -S "$root" --preset "$@"
}

# build PRESET [TARGET...]. One compiler for each core: they keep a core busy and take much memory.
build() {
  ninja -C "$root/build/$1" -j "$(nproc)" "${@:2}"
}
