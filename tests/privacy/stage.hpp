// Pipelines whose frames are gray with one white square, the "face". A stand-in detector boxes what
// is white and clblur fills black, so white in the output is a face left clear.
#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {

constexpr int kStageWidth = 192;
constexpr int kStageHeight = 64;
constexpr int kFaceSide = 16;

// Where the face is on a frame, by the frame's number in its source.
using Motion = std::function<std::array<int, 2>(int frame)>;
std::array<int, 2> walking(int frame);
std::array<int, 2> jumping(int frame);

// With the name that Stage knows it by. `more` are further fields of its caps.
std::string camera(const std::string& properties, const std::string& more = "",
                   const std::string& name = "camera");
constexpr const char* kCover = "clblur name=blur method=fill roi=* margin=0.15 qos=false";
constexpr const char* kWatch = "fakesink name=out signal-handoffs=true enable-last-sample=false";

// The box round what is brighter than `threshold` in the first component.
std::optional<Area> bright_area(GstBuffer* buffer, const GstCaps* caps, int threshold);

// Runs `action` on what passes a pad, for as long as the pad lives.
void on_pad(GstElement* element, const char* pad, int types,
            std::function<GstPadProbeReturn(GstPad*, GstPadProbeInfo&)> action);

// Elements get their parts by name: "camera" and "twin" draw the face, "detector" is an identity
// that finds it, and "out" looks at what is left of it.
class Stage {
 public:
  explicit Stage(const std::string& description, const Motion& motion = walking);

  GstElement* get() const { return pipeline_.get(); }
  GstElement* operator[](const char* name) const { return pipeline_[name]; }
  void set_state(GstState state) const;

  // These are set before it plays. The first is asked for each picture, counted from the last
  // segment, and false drops it. The second may change a frame's times.
  std::function<bool(int picture)> detector_sees;
  std::function<void(int frame, GstBuffer*)> retime;
  void make_detector(GstElement* identity);
  // The same detector, as a handler of clredact's signal.
  void make_handler(GstElement* clredact);
  // Gives the camera a pool with only so many more buffers than downstream asks for.
  void bound_pool(unsigned spare);

  // These are false after an error, or if the pipeline hangs.
  bool await(GstMessageType type);
  bool await_frames(size_t count);
  bool run() {
    set_state(GST_STATE_PLAYING);
    return await(GST_MESSAGE_EOS);
  }

  // For each frame: "." if its face is covered, "L" if some of it leaks, "#" if all is covered.
  std::string frames() const;
  size_t count(char kind) const { return std::ranges::count(frames(), kind); }
  // The errors and warnings that await() has come across.
  const std::string& messages() const { return messages_; }

 private:
  void look_at(GstBuffer* buffer, GstPad* pad);

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::string frames_;
  std::string messages_;
  std::atomic<int> pictures_ = 0;
  Pipeline pipeline_;  // last, so that it stops first
};

}  // namespace clvideo::test
