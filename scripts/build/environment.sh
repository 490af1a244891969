# shellcheck shell=bash
# What the scripts share: where things are, and how packages get installed.

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build=${CUVETTE_BUILD_FOLDER:-$root/build}
tools=$root/.tools/meson
PATH=$tools/bin:$PATH

# Until this process ends, other scripts wait: two Ninjas in one folder would spoil its files.
lock_build_folder() {
  mkdir -p "$build"
  exec 9>"$build/.lock"
  flock 9
}

# Fails, quietly, unless this is root on a system with Debian's packages.
install_packages() {
  ((EUID == 0)) && command -v apt-get >/dev/null || return 1
  echo "Installing Debian's packages: $*" >&2
  local install=(env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends)
  "${install[@]}" "$@" >/dev/null 2>&1 || { apt-get update -qq && "${install[@]}" "$@" >/dev/null; }
}

make_python_environment() {
  python3 -m venv "$1" >/dev/null 2>&1 || { install_packages python3-venv && python3 -m venv "$1"; }
}
