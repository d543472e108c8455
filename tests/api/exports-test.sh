#!/bin/bash
# Usage: exports-test.sh HEADER LIBRARY PLUGIN
# The library exports the header's functions and nothing else; the plugin, only its entry points.
# Neither needs more of the ICD loader than OpenCL 1.2.
set -euo pipefail

exported() {
  nm --dynamic --defined-only --format=just-symbols "$1" | sort
}
declared() {
  grep -oE '\bgst_clvideo_\w+\(' "$1" | tr -d '(' | sort -u
}

diff <(declared "$1") <(exported "$2")
diff <(printf 'gst_plugin_clvideo_%s\n' get_desc register) <(exported "$3")

needed=$(nm --dynamic --undefined-only --format=just-symbols "$2" "$3" | grep '^cl[A-Z]')
grep -q '@OPENCL_1\.0' <<<"$needed"
diff /dev/null <(grep -v '@OPENCL_1\.[012]$' <<<"$needed")
