#!/bin/bash
# Usage: tiers-test.sh PLUGIN_FOLDER
# Each folder of plugin/ includes only itself and the tiers below it.
set -uo pipefail

declare -A forbidden=(
  [plan]='compute/|memory/|api/|elements/|CL/|gst/|glib'
  [compute]='memory/|api/|elements/|gst/|glib'
  [memory]='api/|elements/'
  [api]='elements/'
  [elements]='api/'
)

check() (
  cd "$1" || exit
  diff <(printf '%s/\n' "${!forbidden[@]}" | sort) <(printf '%s\n' */ | sort) ||
    { echo "The folders (>) are not the tiers (<)." && exit 1; }
  for tier in "${!forbidden[@]}"; do
    grep -rnE "^#include [<\"](${forbidden[$tier]})" "$tier"
    (($? == 1)) || { echo "$tier/ must not include the above." && exit 1; }
  done
)

check "$1" || exit

# The check itself has to notice each kind of damage.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for damage in 'rm -r plan' 'mkdir other' 'echo "#include <gst/gst.h>" >compute/stores/new.hpp'; do
  rm -rf "$scratch/plugin" && cp -r "$1" "$scratch/plugin" || exit
  (cd "$scratch/plugin" && eval "$damage") || exit
  ! check "$scratch/plugin" >/dev/null || { echo "The check missed: $damage" && exit 1; }
done
