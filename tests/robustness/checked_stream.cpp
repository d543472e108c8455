#include "robustness/checked_stream.hpp"

#include <atomic>

#include "support/accuracy.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

constexpr std::chrono::seconds kLongestWait{60};

// Empty for a pad that was shut down while its probe ran, which takes its caps.
std::optional<GstVideoInfo> info_on(GstPad* pad) {
  const CapsPtr caps(gst_pad_get_current_caps(pad));
  if (!caps) {
    EXPECT_FALSE(gst_pad_is_active(pad)) << "a frame without caps";
    return std::nullopt;
  }
  GstVideoInfo info;
  gst_video_info_from_caps(&info, caps.get());
  return info;
}

// Empty if it cannot be mapped, as a frame whose commands failed cannot.
std::optional<Image> image_in(GstBuffer* buffer, const GstVideoInfo& info) {
  try {
    return Image::from_buffer(buffer, info);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

void add_probe(GstElement* element, const char* pad, GstPadProbeCallback probe, gpointer data) {
  gst_pad_add_probe(ObjectPtr<GstPad>(gst_element_get_static_pad(element, pad)).get(),
                    GST_PAD_PROBE_TYPE_BUFFER, probe, data, nullptr);
}

}  // namespace

std::string source_of(int frames, const std::string& format) {
  return "videotestsrc name=source pattern=black num-buffers=" + std::to_string(frames) +
         " ! capsfilter name=tap caps-change-mode=delayed caps=" + raw_caps(format, 48, 32);
}

CheckedStream::CheckedStream(const std::string& description, std::vector<double> sigmas)
    : sigmas_(std::move(sigmas)),
      paints_(description.find("avdec") == std::string::npos),
      pipeline_(description) {
  add_probe(
      pipeline_["tap"], "src",
      [](GstPad* pad, GstPadProbeInfo* probe, gpointer self) {
        static_cast<CheckedStream*>(self)->on_input(pad, probe);
        return GST_PAD_PROBE_OK;
      },
      this);
  for (GList* child = GST_BIN_CHILDREN(get()); child != nullptr; child = child->next) {
    if (!GST_OBJECT_FLAG_IS_SET(child->data, GST_ELEMENT_FLAG_SINK)) continue;
    add_probe(
        GST_ELEMENT(child->data), "sink",
        [](GstPad* pad, GstPadProbeInfo* probe, gpointer self) {
          static_cast<CheckedStream*>(self)->on_output(pad, GST_PAD_PROBE_INFO_BUFFER(probe));
          return GST_PAD_PROBE_OK;
        },
        this);
  }
  gst_bus_set_sync_handler(
      pipeline_.bus(),
      [](GstBus*, GstMessage* message, gpointer self) {
        static_cast<CheckedStream*>(self)->on_message(message);
        return GST_BUS_PASS;
      },
      this, nullptr);
}

void CheckedStream::on_input(GstPad* pad, GstPadProbeInfo* probe) {
  const std::optional<GstVideoInfo> info = info_on(pad);
  if (!info) return;
  GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(probe);
  if (paints_) {
    static std::atomic<unsigned> painted = 0;
    probe->data = buffer = gst_buffer_make_writable(buffer);
    try {
      Image::noise(Image(*info).caps(), ++painted).write_to(buffer);
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch)
      // The element has posted why, and the frame is checked as it is.
    }
  }
  std::optional<Image> input = image_in(buffer, *info);
  const std::lock_guard lock(mutex_);
  inputs_.erase(GST_BUFFER_PTS(buffer));
  if (input) inputs_.emplace(GST_BUFFER_PTS(buffer), std::move(*input));
}

void CheckedStream::on_output(GstPad* pad, GstBuffer* buffer) {
  const std::optional<GstVideoInfo> info = info_on(pad);
  if (!info) return;
  const std::optional<Image> output = image_in(buffer, *info);
  const std::lock_guard lock(mutex_);
  const auto input = inputs_.find(GST_BUFFER_PTS(buffer));
  if (!output || input == inputs_.end()) {
    ++outcome_.unreadable;
    return;
  }
  const Image scaled = exact_scale(input->second, output->info);
  testing::AssertionResult verdict = testing::AssertionFailure();
  for (const double sigma : sigmas_) {
    const Image exact = sigma == 0 ? scaled : exact_blur(scaled, {.sigma = sigma});
    // The frame is rounded once more, between the two elements.
    if (!verdict) verdict = is_within(Limit::coarse, *output, exact);
  }
  EXPECT_TRUE(verdict) << "a wrong frame at " << GST_BUFFER_PTS(buffer);
  if (verdict) ++outcome_.right;
  changed_.notify_all();
}

void CheckedStream::on_message(GstMessage* message) {
  const std::lock_guard lock(mutex_);
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_EOS) outcome_.ended = true;
  if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
    g_autoptr(GError) error = nullptr;
    g_autofree gchar* details = nullptr;
    gst_message_parse_error(message, &error, &details);
    outcome_.errors.push_back({GST_MESSAGE_SRC_NAME(message),
                               error->message + std::string("\n") + (details ? details : "")});
  }
  changed_.notify_all();
}

void CheckedStream::set(const char* element, const char* property, const std::string& value) const {
  gst_util_set_object_arg(G_OBJECT(pipeline_[element]), property, value.c_str());
}

void CheckedStream::change_to(GstState state) const {
  gst_element_set_state(get(), state);
  EXPECT_EQ(gst_element_get_state(get(), nullptr, nullptr, kLongestWait.count() * GST_SECOND),
            GST_STATE_CHANGE_SUCCESS);
}

CheckedStream::Outcome CheckedStream::run() {
  forget_outcome();
  gst_element_set_state(get(), GST_STATE_PLAYING);
  await_end();
  change_to(GST_STATE_NULL);
  return await([] { return true; });
}

CheckedStream::Outcome CheckedStream::await_frames(int more) {
  const int wanted = await([] { return true; }).right + more;
  return await([&] { return outcome_.right >= wanted; });
}

CheckedStream::Outcome CheckedStream::await_end() {
  return await([&] { return outcome_.ended; });
}

void CheckedStream::forget_outcome() {
  const std::lock_guard lock(mutex_);
  outcome_ = {};
}

CheckedStream::Outcome CheckedStream::await(const std::function<bool()>& condition) {
  std::unique_lock lock(mutex_);
  const auto is_over = [&] { return condition() || !outcome_.errors.empty(); };
  EXPECT_TRUE(changed_.wait_for(lock, kLongestWait, is_over)) << "the pipeline hangs";
  return outcome_;
}

testing::AssertionResult has_no_error(const CheckedStream::Outcome& outcome) {
  if (!outcome.errors.empty())
    return testing::AssertionFailure()
           << outcome.errors[0].source << ": " << outcome.errors[0].text;
  if (outcome.unreadable > 0) return testing::AssertionFailure() << "frames are unreadable";
  return testing::AssertionSuccess();
}

testing::AssertionResult is_complete(const CheckedStream::Outcome& outcome, int frames) {
  testing::AssertionResult verdict = has_no_error(outcome);
  if (!verdict || outcome.right == frames) return verdict;
  return testing::AssertionFailure() << outcome.right << " right frames, not " << frames;
}

}  // namespace clvideo::test
