/* What the recipes' programs share: a filter between two files, whose sound is kept. */
#pragma once

#include <gst/gst.h>
#include <stdlib.h>
#include <sys/stat.h>

/* What every player shows. */
#define PLAYABLE "video/x-raw,format=I420,colorimetry=bt709,pixel-aspect-ratio=1/1"

static inline void keep_sound(GstElement* decoder, GstPad* pad, GstBin* pipeline) {
  g_autoptr(GstCaps) caps = gst_pad_query_caps(pad, NULL);
  if (!gst_structure_has_name(gst_caps_get_structure(caps, 0), "audio/x-raw")) return;
  /* audiomixer drops the file's tags, which may hold a picture or a place. */
  GstElement* encoder = gst_parse_bin_from_description(
      "audioconvert ! audioresample ! audiomixer ! avenc_aac ! "
      "queue max-size-time=0 max-size-buffers=0",
      TRUE, NULL);
  g_autoptr(GstElement) muxer = gst_bin_get_by_name(pipeline, "muxer");
  gst_bin_add(pipeline, encoder);
  gst_element_link_pads(encoder, NULL, muxer, "audio_%u");
  gst_element_sync_state_with_parent(encoder);
  gst_element_link_pads(decoder, GST_PAD_NAME(pad), encoder, NULL);
}

static inline GstElement* between_files(int argc, char** argv, const char* filter) {
  gst_init(&argc, &argv);
  g_autofree gchar* description = g_strdup_printf(
      "filesrc name=in ! decodebin name=decoder ! %s ! x264enc ! mp4mux name=muxer ! filesink "
      "name=out",
      filter);
  g_autoptr(GError) error = NULL;
  GstElement* pipeline = gst_parse_launch(description, &error);
  if (argc != 3 || error != NULL) {
    g_printerr("%s\n", error != NULL ? error->message : "Give an input video and an output .mp4.");
    exit(1);
  }
  struct stat input;
  struct stat output;
  if (stat(argv[1], &input) == 0 && stat(argv[2], &output) == 0 && input.st_dev == output.st_dev &&
      input.st_ino == output.st_ino) {
    g_printerr("%s is the input. Give the result another name.\n", argv[2]);
    exit(1);
  }
  gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "in::location", argv[1], "out::location", argv[2],
                      NULL);
  g_autoptr(GstElement) decoder = gst_bin_get_by_name(GST_BIN(pipeline), "decoder");
  g_signal_connect(decoder, "pad-added", G_CALLBACK(keep_sound), pipeline);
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
