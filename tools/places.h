/* Where the build installs. These are compiled apart, so that a new prefix rebuilds nothing else.
 */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

extern const char clvideo_bindir[];
extern const char clvideo_libdir[];
/* A static build has none. */
extern const gboolean clvideo_has_plugin_file;

G_END_DECLS
