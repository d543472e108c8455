#!/bin/bash
# Usage: on-runtime.sh pocl|rusticl|oclgrind COMMAND...
# Runs a command with that one OpenCL runtime, and fails if Oclgrind finds anything.
set -euo pipefail
runtime=$1
shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# llvmpipe spends longer compiling for these small frames than filtering them.
export OCL_ICD_VENDORS=$scratch RUSTICL_ENABLE=llvmpipe GALLIVM_PERF=nopt
unset GST_CLVIDEO_DEVICE

if [[ $runtime == oclgrind ]]; then
  library=(/usr/lib/oclgrind/liboclgrind-rt-icd.s[o] /usr/lib/*/oclgrind/liboclgrind-rt-icd.s[o])
  realpath -eq "${library[@]}" >"$scratch/oclgrind.icd" || true
  export OCLGRIND_LOG=$scratch/findings OCLGRIND_DATA_RACES=1 OCLGRIND_NUM_THREADS=1
else
  cp "/etc/OpenCL/vendors/$runtime.icd" "$scratch"
fi
"$@"
# Oclgrind exits with 0 whatever it found.
if [[ -s $scratch/findings ]]; then
  head -n 60 "$scratch/findings"
  exit 1
fi
