#include "support/clips.hpp"

#include <filesystem>

#include "pipeline/holders.hpp"

namespace clvideo::test {

std::string h264_clip(int height) {
  const char* chosen = g_getenv("CLVIDEO_CLIPS");
  const std::filesystem::path folder =
      chosen != nullptr ? chosen : std::string(g_get_user_cache_dir()) + "/clvideo";
  std::string file = folder / (std::to_string(height) + "p.h264");
  if (std::filesystem::exists(file)) return file;

  std::filesystem::create_directories(folder);
  const std::string unfinished = file + ".part";
  const StringPtr description(
      g_strdup_printf("videotestsrc num-buffers=%d horizontal-speed=6 ! "
                      "video/x-raw,format=I420,width=%d,height=%d,framerate=30/1 ! "
                      "x264enc speed-preset=veryfast bitrate=%d bframes=2 ! "
                      "video/x-h264,stream-format=byte-stream,profile=high ! filesink name=file",
                      kClipFrames, height * 16 / 9, height, 7 * height));
  const ObjectPtr<GstElement> pipeline(
      gst_parse_launch_full(description.get(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, nullptr));
  MiniObjectPtr<GstMessage> end;
  if (pipeline) {
    gst_child_proxy_set(GST_CHILD_PROXY(pipeline.get()), "file::location", unfinished.c_str(),
                        nullptr);
    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
    end.reset(gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(pipeline.get()), GST_CLOCK_TIME_NONE,
        static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR)));
    gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  }
  if (!end || GST_MESSAGE_TYPE(end.get()) != GST_MESSAGE_EOS)
    throw std::runtime_error("x264enc could not make " + file +
                             ". Install it, or put any such file there.");
  std::filesystem::rename(unfinished, file);
  return file;
}

}  // namespace clvideo::test
