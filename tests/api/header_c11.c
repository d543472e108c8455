/* The header stands alone as strict C11, and the library works without its plugin file. */
#include <gst/clvideo/clvideo.h>

int main(void) {
  gst_init(NULL, NULL);
  g_assert_null(gst_element_factory_find("clscale"));
  g_assert_true(gst_clvideo_register_elements(NULL));
  const char* const names[] = {"clscale", "clblur", "clupload", "cldownload"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); ++i) {
    g_autoptr(GstElement) element = gst_element_factory_make(names[i], NULL);
    g_assert_nonnull(element);
  }
  return 0;
}
