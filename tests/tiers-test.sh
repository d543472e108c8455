#!/bin/bash
# Each folder of plugin/ includes only itself and those before it.
cd "$1" || exit 1
status=0
forbid() {
  if grep -rnE "^#include [<\"]($2)" "$1"; then
    echo "$1/ must not include the above."
    status=1
  fi
}
forbid filter 'compute/|memory/|elements/|CL/|gst/|glib'
forbid compute 'memory/|elements/|gst/|glib'
forbid memory 'elements/'
exit $status
