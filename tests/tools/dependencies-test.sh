#!/bin/bash
# Usage: dependencies-test.sh INSTALL_DEPENDENCIES
# A system whose GStreamer has GstAnalytics and CUDA memory gets the package that they are built with.
set -euo pipefail

# With these, it looks like a Debian system on which nothing is installed.
apt-get() { :; }
dpkg-query() { :; }
export -f apt-get dpkg-query

release=$(mktemp)
trap 'rm -f "$release"' EXIT
times_listed() {
  echo "VERSION_CODENAME=$2" >"$release"
  OS_RELEASE=$release "$1" --dry-run | grep -cx libgstreamer-plugins-bad1.0-dev || true
}

[[ $(times_listed "$1" noble) == 1 ]]
[[ $(times_listed "$1" bookworm) == 0 ]]
