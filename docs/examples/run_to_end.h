/* What the recipes' programs share: a filter between two files. */
#pragma once

#include <gst/gst.h>
#include <stdlib.h>

static inline GstElement* between_files(int argc, char** argv, const char* filter) {
  gst_init(&argc, &argv);
  g_autofree gchar* description = g_strdup_printf(
      "filesrc name=in ! decodebin ! %s ! x264enc ! mp4mux ! filesink name=out", filter);
  g_autoptr(GError) error = NULL;
  GstElement* pipeline = gst_parse_launch(description, &error);
  if (argc != 3 || error != NULL) {
    g_printerr("%s\n", error != NULL ? error->message : "Give an input video and an output .mp4.");
    exit(1);
  }
  gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "in::location", argv[1], "out::location", argv[2],
                      NULL);
  return pipeline;
}

static inline int run_to_end(GstElement* pipeline) {
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(
      GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS) return 0;
  g_autoptr(GError) error = NULL;
  gst_message_parse_error(message, &error, NULL);
  g_printerr("%s\n", error->message);
  return 1;
}
