#!/bin/bash
# Usage: tiers-test.sh PLUGIN_FOLDER
# Each folder of plugin/ includes only itself and the tiers below it.
set -uo pipefail

tiers=(base files picture tables shapes plan tracking compute pipeline memory engine api elements)

# What a tier may not include: those after it, and the libraries that come in after it.
forbidden_in() {
  local later=${tiers[*]:$1+1}
  local pattern="(${later// /|})/"
  case ${tiers[$1]} in
    base | files | picture | tables | shapes | plan | tracking) echo "$pattern|CL/|gst/|glib" ;;
    compute) echo "$pattern|gst/|glib" ;;
    elements) echo api/ ;;
    *) echo "$pattern" ;;
  esac
}

check() (
  cd "$1" || exit
  diff <(printf '%s/\n' "${tiers[@]}" | sort) <(printf '%s\n' */ | sort) ||
    { echo "The folders (>) are not the tiers (<)." && exit 1; }
  for index in "${!tiers[@]}"; do
    grep -rnE "^#include [<\"]($(forbidden_in "$index"))" "${tiers[index]}"
    (($? == 1)) || { echo "${tiers[index]}/ must not include the above." && exit 1; }
  done
  # The list of memory kinds is the only one that may know of CUDA.
  ! grep -rnE '^#include [<"](memory|gst)/cuda/' --exclude-dir=cuda --exclude=memory_kinds.cpp .
)

check "$1" || exit

# The check itself has to notice each kind of damage.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
for damage in 'rm -r plan' 'mkdir other' 'echo "#include <gst/gst.h>" >compute/stores/new.hpp' \
  'echo "#include <plan/plan.hpp>" >shapes/new.hpp' 'echo "#include <memory/cuda/x.hpp>" >engine/new.hpp'; do
  rm -rf "$scratch/plugin" && cp -r "$1" "$scratch/plugin" || exit
  (cd "$scratch/plugin" && eval "$damage") || exit
  ! check "$scratch/plugin" >/dev/null || { echo "The check missed: $damage" && exit 1; }
done
