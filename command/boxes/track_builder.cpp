#include "boxes/track_builder.hpp"

#include <cstring>

namespace clvideo::command {
namespace {

// A face that is lost for longer gets a new track.
constexpr Time kLongestLoss = std::chrono::milliseconds(500);
// Mean differences in codes, beyond the usual ones, that mean a cut or another face. They are low,
// because a false cut only makes one more track.
constexpr double kCutInPicture = 6;
constexpr double kCutInFace = 14;
// A box is left out of the file if its neighbours give it to within this share of its size.
constexpr double kLargestDeviation = 0.05;
constexpr size_t kMostLeftOut = 100;

std::vector<Observation> faces_in(const GstVideoFrame& picture) {
  std::vector<Observation> faces;
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             picture.buffer, &position, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    auto* roi = reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
    double confidence = 1;
    gst_structure_get_double(gst_video_region_of_interest_meta_get_param(roi, "detection"),
                             "confidence", &confidence);
    // A corner outside the picture is a wrapped negative number.
    const Box box{1.0 * static_cast<int32_t>(roi->x), 1.0 * static_cast<int32_t>(roi->y),
                  1.0 * roi->w, 1.0 * roi->h};
    if (!box.within({0, 0, 1.0 * picture.info.width, 1.0 * picture.info.height}).empty())
      faces.push_back({{.confidence = static_cast<float>(confidence)}, box});
  }
  return faces;
}

bool is_close(const Box& guess, const Box& box) {
  return std::max({std::abs(guess.x - box.x), std::abs(guess.y - box.y),
                   std::abs(guess.right() - box.right()),
                   std::abs(guess.bottom() - box.bottom())}) <=
         std::max(1.0, kLargestDeviation * box.shorter_side());
}

}  // namespace

bool TrackBuilder::Unrest::is_sudden(double change, double least) {
  const double usual = usual_.value_or(least / 2);
  const bool is_cut = change > 2 * usual + least;
  // One cut must not hide the next, and a pan is no row of cuts.
  usual_ = std::lerp(usual, std::min(change, 2 * usual + least), 0.3);
  return is_cut;
}

double TrackBuilder::change_in(const GstVideoFrame& picture, const Box& area) const {
  const int width = picture.info.width;
  const Rect part = area.pixels().within(Rect::of({width, picture.info.height}));
  if (last_picture_.empty() || part.empty()) return 0;
  constexpr int steps = 48;
  double sum = 0;
  for (int step = 0; step < steps * steps; ++step) {
    const ptrdiff_t x = part.x.begin + step % steps * part.x.size() / steps;
    const ptrdiff_t y = part.y.begin + step / steps * part.y.size() / steps;
    const uint8_t* now =
        static_cast<uint8_t*>(picture.data[0]) + y * picture.info.stride[0] + 3 * x;
    for (int c = 0; c < 3; ++c) sum += std::abs(now[c] - last_picture_[3 * (y * width + x) + c]);
  }
  return sum / (3 * steps * steps);
}

void TrackBuilder::add(const GstVideoFrame& picture) {
  const Time time(GST_BUFFER_PTS(picture.buffer));
  const Size size{picture.info.width, picture.info.height};
  const bool is_cut = unrest_.is_sudden(change_in(picture, Box::of(Rect::of(size))), kCutInPicture);
  close_before(is_cut ? time : time - kLongestLoss);
  // A face that the detector has lost may be replaced too.
  std::erase_if(tracker_.tracks(), [&](const Track& track) {
    return open_.at(track.back().detection.id)
        .unrest.is_sudden(change_in(picture, track.back().box), kCutInFace);
  });
  tracker_.add(time, faces_in(picture));
  for (Track& track : tracker_.tracks()) {
    if (track.back().time == time) follow(track, picture);
  }
  const size_t row = size_t{3} * size.width;
  last_picture_.resize(row * size.height);
  for (ptrdiff_t y = 0; y < size.height; ++y)
    std::memcpy(&last_picture_[y * row],
                static_cast<uint8_t*>(picture.data[0]) + y * picture.info.stride[0], row);
}

void TrackBuilder::follow(Track& track, const GstVideoFrame& picture) {
  Observation& seen = track.back();
  const double across = 1.0 * boxes_.size.width / picture.info.width;
  const double down = 1.0 * boxes_.size.height / picture.info.height;
  const Box scaled{seen.box.x * across, seen.box.y * down, seen.box.width * across,
                   seen.box.height * down};
  Box box = Box::of(scaled.pixels());
  // A boxes file takes one pixel for a fraction.
  box.width = std::max(box.width, 2.0);
  const TimedBox timed{seen.time, box, seen.detection.confidence};
  if (track.size() > 1) {
    seen.detection.id = track.front().detection.id;
    return extend(open_.at(seen.detection.id), timed);
  }
  seen.detection.id = static_cast<int>(boxes_.tracks.size()) + 1;
  open_[seen.detection.id] = {boxes_.tracks.size()};
  boxes_.tracks.push_back({.id = seen.detection.id, .boxes = {timed}});
}

void TrackBuilder::extend(Open& open, const TimedBox& next) {
  std::vector<TimedBox>& keys = boxes_.tracks[open.track].boxes;
  const auto is_on_the_way = [&](const TimedBox& each) {
    return is_close(box_between(keys.back(), next, each.time), each.box);
  };
  if (open.since_key.size() >= kMostLeftOut ||
      !std::ranges::all_of(open.since_key, is_on_the_way)) {
    keys.push_back(open.since_key.back());
    open.since_key.clear();
  }
  open.since_key.push_back(next);
}

void TrackBuilder::close_before(Time time) {
  tracker_.forget_before(time);
  std::erase_if(open_, [&](const auto& entry) {
    const Open& open = entry.second;
    if (std::ranges::count(tracker_.tracks(), entry.first,
                           [](const Track& track) { return track.back().detection.id; }) > 0)
      return false;
    if (!open.since_key.empty()) boxes_.tracks[open.track].boxes.push_back(open.since_key.back());
    return true;
  });
}

Boxes TrackBuilder::finish() {
  close_before(Time::max());
  return std::move(boxes_);
}

}  // namespace clvideo::command
