// Pushes frames from the application's own memory, and pulls each result before the next push.
#include <gst/app/app.h>

#include <cstdint>
#include <cstdlib>
#include <future>
#include <gst/clvideo/clvideo.hpp>
#include <iostream>

namespace clvideo = gst::clvideo;

// Whether the frame is `dark` on its left and `light` on its right.
static bool has_halves(GstSample* sample, int dark, int light) {
  GstVideoInfo info;
  GstVideoFrame frame;
  if (sample == nullptr || !gst_video_info_from_caps(&info, gst_sample_get_caps(sample)) ||
      !gst_video_frame_map(&frame, &info, gst_sample_get_buffer(sample), GST_MAP_READ)) {
    return false;
  }
  const auto* row = static_cast<const uint8_t*>(GST_VIDEO_FRAME_PLANE_DATA(&frame, 0));
  const bool right = info.width == 320 && row[0] == dark && row[info.width - 1] == light;
  gst_video_frame_unmap(&frame);
  return right;
}

static void run(GstElement* pipeline) {
  const clvideo::Context context;
  context.give_to(pipeline);
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  gst_element_set_state(pipeline, GST_STATE_PLAYING);

  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_GRAY8, 640, 480);
  // Only memory that is aligned to 4096 can be shared.
  const std::shared_ptr<uint8_t> pixels(
      static_cast<uint8_t*>(std::aligned_alloc(4096, GST_ROUND_UP_N(info.size, 4096))), std::free);

  for (int number = 0; number < 5; ++number) {
    for (size_t i = 0; i < info.size; ++i) pixels.get()[i] = number + (i % 640 < 320 ? 10 : 200);

    // The callback holds the pixels, so they outlive the frame even if this function throws.
    const auto released = std::make_shared<std::promise<void>>();
    clvideo::Frame frame(context, pixels.get(), info, GST_CLVIDEO_FRAME_SHARED,
                         [released, pixels] { released->set_value(); });
    const bool shared = frame.mode() == GST_CLVIDEO_FRAME_SHARED;
    gst_app_src_push_buffer(GST_APP_SRC(source), frame.release());

    g_autoptr(GstSample) result = gst_app_sink_try_pull_sample(GST_APP_SINK(sink), 60 * GST_SECOND);
    if (!has_halves(result, number + 10, number + 200))
      throw std::runtime_error("The scaled frame is missing or wrong. Run gst-clvideo-info.");
    released->get_future().wait();  // Now the pixels may be written again.
    std::cout << "frame " << number << (shared ? " shared with " : " copied to ")
              << context.device_name() << "\n";
  }
}

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  g_autoptr(GError) error = nullptr;
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "appsrc name=source caps=video/x-raw,format=GRAY8,width=640,height=480,framerate=0/1 ! "
      "clscale ! video/x-raw,width=320,height=240 ! appsink name=sink sync=false",
      &error);
  int status = EXIT_SUCCESS;
  try {
    if (error != nullptr) throw clvideo::Error(*error);
    run(pipeline);
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << "\n";
    status = EXIT_FAILURE;
  }
  if (pipeline != nullptr) gst_element_set_state(pipeline, GST_STATE_NULL);
  return status;
}
