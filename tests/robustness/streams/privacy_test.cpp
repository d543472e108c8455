// A pixel that both the old and the new settings cover never comes out clear, whenever they change.
#include <deque>
#include <thread>

#include "robustness/scene.hpp"
#include "support/buffers.hpp"
#include "support/dice.hpp"
#include "support/harness.hpp"

namespace clvideo::test {
namespace {

using Values = std::map<std::string, std::string>;

// The first of each is where a run starts. Those that come more often are where faults would be.
const std::vector<std::pair<std::string, std::vector<std::string>>> kChoices{
    {"roi", {"face", "", "face,plate", "plate", "*"}},
    {"roi", {"face", ""}},
    {"roi", {"face", ""}},
    {"regions", {"", "", "4,6,20,10", "4,6,20,10;30,2,10,30"}},
    {"roi-hold", {"3", "0", "1"}},
    {"invert", {"false", "false", "true"}},
    {"method", {"fill", "gaussian", "pixelate"}},
    {"sigma", {"3", "0", "2"}},
    {"margin", {"0", "0.25"}},
    {"profile", {"false", "true"}}};

struct Detection {
  std::string type;
  double left, top, right, bottom;
  int age = 0;
  int shortest_hold = G_MAXINT;  // in force on any frame since
  bool replaced = false;         // a later box of its type touches it

  bool holds(int x, int y, double slack) const {
    return x >= left - slack && x + 1 <= right + slack && y >= top - slack &&
           y + 1 <= bottom + slack;
  }
};

// The manual's promise, from the properties' text. It errs towards promising less.
class Promise {
 public:
  Promise(const Values& values, const std::deque<Detection>& detections, const Area& crop)
      : invert_(values.at("invert") == "true"),
        margin_(std::stod(values.at("margin"))),
        idle_(values.at("sigma") == "0" && values.at("method") != "fill"),
        whole_(values.at("roi").empty() && values.at("regions").empty()) {
    const std::string& roi = values.at("roi");
    const int hold = std::stoi(values.at("roi-hold"));
    for (const Detection& seen : detections) {
      const bool certain = !seen.replaced && seen.age <= seen.shortest_hold;
      if ((roi == "*" || roi.find(seen.type) != std::string::npos) && seen.age <= hold &&
          (certain || invert_))
        regions_.push_back(seen);
    }
    std::istringstream zones(values.at("regions"));
    char mark = 0;
    for (double x = 0, y = 0, w = 0, h = 0; zones >> x >> mark >> y >> mark >> w >> mark >> h;
         zones >> mark)
      regions_.push_back({"", crop.x + x, crop.y + y, crop.x + x + w, crop.y + y + h});
  }

  bool covers(int x, int y) const {
    const auto holds = [&](const Detection& region) {
      const double side = std::max(region.right - region.left, region.bottom - region.top);
      return region.holds(x, y, invert_ ? 2 + margin_ * side : 0);
    };
    return !idle_ && (whole_ || std::ranges::any_of(regions_, holds) != invert_);
  }

 private:
  bool invert_;
  double margin_;
  bool idle_;
  bool whole_;
  std::vector<Detection> regions_;
};

// Frames are a checkerboard of 0 and 255, and every cover makes it grey.
class Trial {
 public:
  explicit Trial(unsigned stream) : dice_(stream) {
    for (const auto& [name, choices] : kChoices) {
      values_[name] = choices.front();
      blur_.set(name.c_str(), choices.front());
    }
    if (stream % 2 == 0)
      gst_harness_add_propose_allocation_meta(blur_.get(), GST_VIDEO_META_API_TYPE, nullptr);
  }

  // Returns how many pixels had to be covered.
  int run_frame() {
    disturb_stream();
    const bool crops = dice_.below(3) == 0;
    const int stored = crops ? 2 : 1;
    const Image board(raw_caps(info_.finfo->name, stored * info_.width, stored * info_.height),
                      [](int, int x, int y) { return (x + y) % 2 * 255; });
    Area crop{0, 0, info_.width, info_.height};
    BufferPtr buffer = board.to_buffer();
    if (crops) {
      crop = {2 * dice_.below(info_.width / 2), 2 * dice_.below(info_.height / 2),
              info_.width - 2 * dice_.below(3), info_.height - 2 * dice_.below(3)};
      buffer = cropped(std::move(buffer), board.info, crop);
    }
    detect(buffer.get(), board.info);

    const Values before = values_;
    const BufferPtr result = push_while_meddling(std::move(buffer));
    if (!result) throw std::runtime_error(blur_.message(GST_MESSAGE_ERROR));
    for (Detection& seen : detections_) {
      if (seen.age == 0) continue;
      seen.shortest_hold = std::min({seen.shortest_hold, std::stoi(before.at("roi-hold")),
                                     std::stoi(values_.at("roi-hold"))});
    }
    return check(result.get(), crop, {before, detections_, crop}, {values_, detections_, crop});
  }

 private:
  void disturb_stream() {
    const int event = dice_.below(12);
    if (event == 0) {
      blur_.flush();
      detections_.clear();
    } else if (event == 1) {
      const GstVideoInfo old = info_;
      info_ = info_for(raw_caps(dice_.one_of({"GRAY8", "NV12"}), 32 + 16 * dice_.below(3),
                                32 + 16 * dice_.below(2)));
      gst_harness_push_event(blur_.get(),
                             gst_event_new_caps(CapsPtr(gst_video_info_to_caps(&info_)).get()));
      for (Detection& seen : detections_) {
        for (double* x : {&seen.left, &seen.right}) *x *= 1.0 * info_.width / old.width;
        for (double* y : {&seen.top, &seen.bottom}) *y *= 1.0 * info_.height / old.height;
      }
    } else if (event < 6) {
      gst_harness_push_upstream_event(blur_.get(), gst_event_new_reconfigure());
    }
  }

  void detect(GstBuffer* buffer, const GstVideoInfo& stored) {
    for (Detection& seen : detections_) ++seen.age;
    std::erase_if(detections_, [](const Detection& seen) { return seen.age > 3; });
    const int count = std::array{0, 0, 1, 1, 1, 2, 3, 70}.at(dice_.below(8));
    for (int i = 0; i < count; ++i) {
      const Area box{dice_.below(stored.width) - 4, dice_.below(stored.height) - 4,
                     1 + dice_.below(24), 1 + dice_.below(24)};
      const Detection found{dice_.one_of({"face", "face", "plate"}), 1.0 * box.x, 1.0 * box.y,
                            1.0 * box.x + box.width, 1.0 * box.y + box.height};
      add_boxes(buffer, {box}, found.type.c_str());
      for (Detection& seen : detections_) {
        seen.replaced |= seen.age > 0 && seen.type == found.type && seen.left < found.right &&
                         found.left < seen.right && seen.top < found.bottom &&
                         found.top < seen.bottom;
      }
      detections_.push_back(found);
    }
    // Past the limit the element covers more than is promised here, but never less.
    if (dice_.below(40) == 0 && values_["invert"] == "false") {
      add_boxes(buffer, std::vector<Area>(4097, {-9, -9, 1, 1}));
    }
  }

  // An allocation query comes between a frame's arrival and its plan, and waits for the change.
  BufferPtr push_while_meddling(BufferPtr buffer) {
    const auto& [name, choices] = kChoices.at(dice_.below(static_cast<int>(kChoices.size())));
    values_[name] = dice_.one_of(choices);
    std::jthread meddler([this, property = name, value = values_[name], delay = dice_.below(300)] {
      g_usleep(delay);
      blur_.set(property.c_str(), value);
    });
    const OnAllocationQuery waits(blur_.element(), [&](GstQuery*) {
      if (meddler.joinable()) meddler.join();
    });
    return blur_.push_and_pull(std::move(buffer));
  }

  // As a consumer that honours the output's metas would see it.
  int check(GstBuffer* result, const Area& crop, const Promise& before,
            const Promise& after) const {
    const GstVideoMeta* meta = gst_buffer_get_video_meta(result);
    const GstVideoCropMeta* shown = gst_buffer_get_video_crop_meta(result);
    const GstVideoInfo whole =
        meta != nullptr ? info_for(raw_caps(info_.finfo->name, static_cast<int>(meta->width),
                                            static_cast<int>(meta->height)))
                        : info_;
    const Samples luma = Image::from_buffer(result, whole).components[0];
    int promised = 0;
    for (int y = 0; y < crop.height; ++y) {
      for (int x = 0; x < crop.width; ++x) {
        if (!before.covers(crop.x + x, crop.y + y) || !after.covers(crop.x + x, crop.y + y))
          continue;
        ++promised;
        const double value = shown != nullptr ? luma.at(static_cast<int>(shown->x) + x,
                                                        static_cast<int>(shown->y) + y)
                                              : luma.at(x, y);
        if (value > 64 && value < 192) continue;
        ADD_FAILURE() << x << "," << y << " is " << value << " with "
                      << testing::PrintToString(values_);
        return promised;
      }
    }
    return promised;
  }

  Dice dice_;
  GstVideoInfo info_ = info_for(raw_caps("GRAY8", 48, 32));
  Harness blur_{"clblur color=0xff808080 region-strength=0", raw_caps("GRAY8", 48, 32)};
  Values values_;
  std::deque<Detection> detections_;
};

class Privacy : public OnEveryDevice {};
INSTANTIATE_FOR_EVERY_DEVICE(Privacy);

TEST_P(Privacy, WhatOldAndNewSettingsBothCoverIsNeverClear) {
  on_device([] {
    for (unsigned stream = 0; stream < 4; ++stream) {
      Trial trial(stream);
      int promised = 0;
      for (int frame = 0; frame < 150 && !HasFailure(); ++frame) {
        SCOPED_TRACE(testing::Message() << "stream " << stream << ", frame " << frame);
        promised += trial.run_frame();
      }
      EXPECT_GT(promised, 10000);
    }
  });
}

}  // namespace
}  // namespace clvideo::test
