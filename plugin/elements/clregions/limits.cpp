#include "elements/clregions/limits.hpp"

#include <gst/video/video.h>

#include "elements/clregions/branch.hpp"
#include "elements/common/allocation.hpp"
#include "elements/common/properties.hpp"

namespace clvideo {
namespace {

// Room is left to add times together.
constexpr guint64 kLongestTime = G_MAXINT64 / 8;

template <typename Self>
auto& time_named(Self& limits, std::string_view name) {
  if (name == "max-age") return limits.timing.max_age;
  if (name == "lead") return limits.timing.lead;
  if (name == "hold") return limits.timing.hold;
  return name == "latency" ? limits.latency : limits.timeout;
}

}  // namespace

std::vector<GParamSpec*> Limits::specs() {
  const Limits defaults;
  const auto time = [&](const char* name, const char* nick, const char* blurb, guint64 most) {
    return g_param_spec_uint64(name, nick, blurb, 0, most, time_named(defaults, name).count(),
                               kLive);
  };
  return {
      time("max-age", "Maximum age", "How long a result stands for later frames, in nanoseconds",
           G_MAXUINT64),
      g_param_spec_boolean("bridge", "Bridge",
                           "A frame between two results is covered along the way between them; "
                           "otherwise the earlier result will do",
                           TRUE, kLive),
      time("lead", "Lead", "How long a region is covered before it is first found, in nanoseconds",
           10 * GST_SECOND),
      time("hold", "Hold", "How long a region is covered after it is last found, in nanoseconds",
           10 * GST_SECOND),
      time("latency", "Latency", "Live, how long a frame waits for its results, in nanoseconds",
           G_MAXUINT64),
      time("timeout", "Timeout",
           "Not live, how long frames wait for a branch that gives nothing, in nanoseconds",
           G_MAXUINT64),
  };
}

void Limits::set(std::string_view name, const GValue* value) {
  if (name == "bridge") {
    timing.bridge = g_value_get_boolean(value) != FALSE;
  } else {
    time_named(*this, name) = Time(std::min(g_value_get_uint64(value), kLongestTime));
  }
}

void Limits::get(std::string_view name, GValue* value) const {
  if (name == "bridge") {
    g_value_set_boolean(value, static_cast<gboolean>(timing.bridge));
  } else {
    g_value_set_uint64(value, time_named(*this, name).count());
  }
}

Time Limits::steady_hold(const Upstream& upstream) const {
  return upstream.is_live ? upstream.latency + added_latency() : Time{};
}

Time Limits::needed_hold(const Upstream& upstream) const {
  return upstream.is_live ? steady_hold(upstream) : timing.lead + timing.bridge_reach();
}

void Limits::ask_for_buffers(GstQuery* allocation, const Upstream& upstream) const {
  GstCaps* caps = nullptr;
  gst_query_parse_allocation(allocation, &caps, nullptr);
  GstVideoInfo info;
  if (caps == nullptr || gst_video_info_from_caps(&info, caps) == FALSE) return;
  const double rate = info.fps_n > 0 ? 1.0 * info.fps_n / info.fps_d
                                     : 1.0 * GST_SECOND / kUsualFrameDuration.count();
  const double frames =
      std::ceil(rate * static_cast<double>(needed_hold(upstream).count()) / GST_SECOND) +
      kSpareFrames;
  const auto held = static_cast<guint>(std::min<double>(
      frames, static_cast<double>(std::clamp<size_t>(
                  kMostHeldBytes / std::max<size_t>(info.size, 1), 1, kMostHeldFrames))));
  ask_for_more_buffers(allocation, held, info.size);
}

}  // namespace clvideo
