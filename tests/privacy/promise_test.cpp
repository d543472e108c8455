// The privacy promise, on pipelines that are drawn at random.
#include <gmock/gmock.h>

#include "privacy/stage.hpp"
#include "support/dice.hpp"

namespace clvideo::test {
namespace {

constexpr int kFrames = 40;

enum class Layout { tee, clredact, twin_sources };
enum class Detector { steady, slow, sparse, late, dead, swapped };
enum class Times { regular, missing, dense, going_back, repeated };
enum class Seek { none, flushing, accurate, paused, without_flush, segment, reverse, fast };

// One pipeline, and what is done to it.
class Draw {
 public:
  explicit Draw(unsigned number) : dice_(number) {
    layout_ = pick({Layout::tee, Layout::tee, Layout::tee, Layout::clredact, Layout::twin_sources});
    is_live_ = layout_ != Layout::twin_sources && dice_.below(4) == 0;
    if (dice_.below(2) == 0) {
      detector_ = pick(
          {Detector::slow, Detector::sparse, Detector::late, Detector::dead, Detector::swapped});
    }
    if (layout_ != Layout::tee && detector_ == Detector::swapped) detector_ = Detector::sparse;
    if (layout_ == Layout::clredact && !keeps_up()) detector_ = Detector::slow;
    if (dice_.below(3) == 0 && layout_ != Layout::twin_sources) {
      times_ = pick({Times::missing, Times::dense, Times::going_back, Times::repeated});
    } else if (!is_live_ && detector_ != Detector::swapped && dice_.below(2) == 0) {
      seek_ = pick({Seek::flushing, Seek::accurate, Seek::paused, Seek::without_flush,
                    Seek::segment, Seek::reverse, Seek::fast});
    }
    has_bounded_pool_ = dice_.below(4) == 0;
    uses_stock_ = dice_.below(2) == 0;
    describe();
  }

  std::string summary() const {
    return description_ + "\ndetector " + std::to_string(static_cast<int>(detector_)) + ", times " +
           std::to_string(static_cast<int>(times_)) + ", seek " +
           std::to_string(static_cast<int>(seek_)) + (has_bounded_pool_ ? ", bounded pool" : "");
  }

  // True if it is one that must never be covered whole.
  bool check() {
    // Only a detector that sees every frame can follow a face that jumps.
    const bool sees_all = (detector_ == Detector::steady || detector_ == Detector::slow) && !skips_;
    Stage stage(description_, sees_all ? jumping : walking);
    prepare(stage);
    play(stage);
    EXPECT_TRUE(stage.await(GST_MESSAGE_EOS)) << stage.messages();
    stage.set_state(GST_STATE_READY);
    EXPECT_EQ(stage.count('L'), 0) << stage.frames();
    EXPECT_GT(stage.frames().size(), 0);
    if (stage.count('#') > 0) {
      EXPECT_THAT(stage.messages(), testing::HasSubstr("covered whole"));
    }
    const bool is_sure = keeps_up() && !may_doubt_;
    if (is_sure) {
      EXPECT_EQ(stage.count('#'), 0) << stage.frames() << '\n' << stage.messages();
    }
    return is_sure;
  }

 private:
  template <typename Choice>
  Choice pick(std::initializer_list<Choice> choices) {
    return choices.begin()[dice_.below(static_cast<int>(choices.size()))];
  }
  bool keeps_up() const { return detector_ <= Detector::sparse; }

  // A crop before the detector would hide the face from it, which is no fault of ours.
  std::string own_element(bool may_crop) {
    const std::string square = " ! video/x-raw,width=96,height=96,pixel-aspect-ratio=1/1";
    std::vector<std::string> choices{
        "clscale qos=false ! video/x-raw,width=128",
        "clscale qos=false" + square,
        "clscale qos=false video-direction=" + dice_.one_of({"horiz", "vert", "90r", "180"}),
        "clupload qos=false ! cldownload qos=false",
        "cldeinterlace qos=false",
        "cloverlaycompositor qos=false",
        "clscale qos=false saturation=0.5",
        "queue",
        "identity sleep-time=500"};
    if (times_ != Times::missing) choices.emplace_back("cldeinterlace qos=false mode=interlaced");
    // An aggregator needs times that make sense, and skips frames when it is live.
    if (times_ == Times::regular && !is_live_)
      choices.emplace_back(
          "clcompositor background=black sink_0::xpos=7 sink_0::ypos=4 sink_0::width=128 ! "
          "video/x-raw,width=200,height=200");
    if (may_crop) {
      choices.insert(choices.end(), {"clscale qos=false crop-left=8 crop-top=6",
                                     "clscale qos=false zoom=1.3 zoom-x=0 zoom-y=0",
                                     "clscale qos=false border-fill=blur border-sigma=1" + square});
    }
    const std::string element = dice_.one_of(choices);
    // In reverse, an aggregator drops the last frame.
    skips_ = skips_ || (seek_ == Seek::reverse && element.starts_with("clcompositor"));
    return element + (element.find("video/x-raw") == std::string::npos ? " ! video/x-raw" : "") +
           ",format=I420";
  }

  std::string stock_element(bool is_on_side) {
    std::vector<std::string> choices{
        "videoflip qos=false video-direction=" + dice_.one_of({"horiz", "vert", "90l"}),
        "videocrop qos=false left=16",
        "videobox qos=false left=16 right=-16",
        "videoscale qos=false ! video/x-raw,width=96",
        "videoscale qos=false add-borders=false ! video/x-raw,width=80,height=80",
        "videoscale qos=false ! video/x-raw,width=112,height=112,pixel-aspect-ratio=1/1"};
    // These need times that make sense, and fail by themselves in reverse.
    if (times_ != Times::missing && seek_ != Seek::reverse)
      choices.push_back("deinterlace mode=interlaced method=" +
                        dice_.one_of({"linear", "greedyh"}));
    if (times_ == Times::regular && seek_ != Seek::reverse) {
      choices.push_back("videorate ! video/x-raw,framerate=" + dice_.one_of({"8/1", "50/1"}));
    }
    const std::string element = dice_.one_of(choices);
    skips_ = skips_ || (is_on_side && element.starts_with("videorate"));
    may_doubt_ = true;
    return element;
  }

  std::string chain(bool may_crop, bool is_on_side = false) {
    std::string elements;
    for (int count = dice_.below(3); count > 0; --count) {
      const bool is_stock = uses_stock_ && dice_.below(3) == 0;
      elements += (is_stock ? stock_element(is_on_side) : own_element(may_crop)) + " ! ";
    }
    return elements;
  }

  void describe() {
    std::string source = is_live_ ? "is-live=true " : "";
    if (seek_ == Seek::none) source += "num-buffers=" + std::to_string(kFrames);
    const std::string rate = is_live_ ? ",framerate=120/1" : "";
    // A machine that is busy must not make a detector late.
    std::string timing = keeps_up() ? " latency=20000000000" : " latency=50000000";
    timing += dice_.one_of({"", " lead=200000000", " hold=200000000", " lead=0 hold=0"});
    description_ = camera(source, rate) + " ! ";
    if (layout_ == Layout::clredact) {
      const int every = detector_ == Detector::sparse ? 4 : 1;
      skips_ = is_live_;
      description_ +=
          "clredact name=blur method=fill detect-size=96 detect-every=" + std::to_string(every) +
          timing + " ! " + kWatch;
      return;
    }
    if (!keeps_up()) timing += " timeout=200000000";
    const std::string regions = "clregions name=r" + timing + " ! ";
    const std::string detector = "valve name=valve ! identity name=detector ! r.boxes_0 ";
    if (layout_ == Layout::twin_sources) {
      // Such a seek may stop the detector's source before it has got as far as the other.
      skips_ = may_doubt_ = seek_ == Seek::without_flush || seek_ == Seek::segment;
      description_ += regions + chain(true) + kCover + " ! " + kWatch + ' ' +
                      camera(source, rate, "twin") + " ! " + detector;
      return;
    }
    if (dice_.below(4) == 0) description_ += own_element(false) + " ! ";
    description_ += "tee name=t t. ! queue ! " + chain(false, true) + detector;
    description_ += "t. ! queue ! " + chain(true) + regions;
    description_ += chain(true) + kCover + " ! " + kWatch;
  }

  void prepare(Stage& stage) const {
    if (has_bounded_pool_) stage.bound_pool(8);
    stage.detector_sees = [detector = detector_](int picture) {
      if (detector == Detector::slow) g_usleep(4000);
      if (detector == Detector::sparse) return picture % 4 == 0;
      if (detector == Detector::late) return picture >= 10;
      return detector != Detector::dead || picture < 10;
    };
    stage.retime = [times = times_](int frame, GstBuffer* buffer) {
      GstClockTime& time = GST_BUFFER_PTS(buffer);
      if (times == Times::missing) time = GST_BUFFER_DURATION(buffer) = GST_CLOCK_TIME_NONE;
      if (times == Times::dense) time = frame * (GST_BUFFER_DURATION(buffer) = 200 * GST_USECOND);
      if (times == Times::going_back) time = frame % 15 * GST_SECOND / 30;
      if (times == Times::repeated) time = frame / 3 * GST_SECOND / 10;
    };
    if (layout_ != Layout::clredact) return;
    stage.make_handler(stage["blur"]);
    if (detector_ == Detector::sparse) stage.detector_sees = nullptr;
  }

  static void seek(const Stage& stage, double rate, int flags, GstClockTime start) {
    EXPECT_TRUE(gst_element_seek(stage.get(), rate, GST_FORMAT_TIME,
                                 static_cast<GstSeekFlags>(flags), GST_SEEK_TYPE_SET, start,
                                 GST_SEEK_TYPE_SET, start + kFrames * GST_SECOND / 30));
  }

  static void swap_detector(const Stage& stage) {
    const ObjectPtr<GstPad> old(gst_element_get_static_pad(stage["r"], "boxes_0"));
    g_object_set(stage["valve"], "drop", TRUE, nullptr);
    gst_element_release_request_pad(stage["r"], old.get());
    g_usleep(20000);
    gst_element_link_pads(stage["detector"], "src", stage["r"], "boxes_%u");
    g_object_set(stage["valve"], "drop", FALSE, nullptr);
  }

  void play(Stage& stage) const {
    if (seek_ != Seek::none) {
      stage.set_state(GST_STATE_PAUSED);
      // A source that has ended would refuse a seek without a flush.
      const bool goes_on = seek_ == Seek::segment || seek_ == Seek::without_flush;
      seek(stage, 1, GST_SEEK_FLAG_FLUSH | (goes_on ? GST_SEEK_FLAG_SEGMENT : 0), 0);
      stage.set_state(GST_STATE_PAUSED);
    }
    stage.set_state(GST_STATE_PLAYING);
    if (seek_ == Seek::none && detector_ != Detector::swapped) return;
    ASSERT_TRUE(stage.await_frames(2));
    if (detector_ == Detector::swapped) return swap_detector(stage);
    if (seek_ == Seek::paused) stage.set_state(GST_STATE_PAUSED);
    if (seek_ == Seek::segment) {
      ASSERT_TRUE(stage.await(GST_MESSAGE_SEGMENT_DONE));
    }
    int flags = seek_ == Seek::without_flush || seek_ == Seek::segment ? 0 : GST_SEEK_FLAG_FLUSH;
    if (seek_ == Seek::accurate) flags |= GST_SEEK_FLAG_ACCURATE;
    // It lands in a frame's last millisecond.
    seek(stage,
         seek_ == Seek::reverse ? -1
         : seek_ == Seek::fast  ? 2
                                : 1,
         flags, 1066 * GST_MSECOND);
    if (seek_ == Seek::paused) stage.set_state(GST_STATE_PAUSED);
    stage.set_state(GST_STATE_PLAYING);
  }

  Dice dice_;
  Layout layout_;
  Detector detector_ = Detector::steady;
  Times times_ = Times::regular;
  Seek seek_ = Seek::none;
  bool is_live_;
  bool has_bounded_pool_;
  bool uses_stock_;
  bool may_doubt_ = false;
  bool skips_ = false;
  std::string description_;
};

// A bounded pool before elements that forward its buffers, a detector's last results that
// deinterlace has made unplaceable, and the stale frame with which deinterlace ends a stream.
TEST(Promise, HoldsInTheseRareDraws) {
  for (const unsigned number : {276, 417, 595}) {
    Draw draw(number);
    SCOPED_TRACE(draw.summary());
    draw.check();
  }
}

// CLVIDEO_TEST_DRAWS=FIRST-END takes other draws.
TEST(Promise, NoFaceComesOutClearAndNothingHangs) {
  unsigned first = 0;
  unsigned end = 150;
  if (const char* range = g_getenv("CLVIDEO_TEST_DRAWS")) {
    char dash = 0;
    std::istringstream(range) >> first >> dash >> end;
  }
  unsigned sure = 0;
  for (unsigned number = first; number < end; ++number) {
    Draw draw(number);
    SCOPED_TRACE("draw " + std::to_string(number) + ": " + draw.summary());
    sure += draw.check() ? 1 : 0;
  }
  // Covering every frame whole would keep the rest of the promise.
  EXPECT_GE(sure, (end - first) / 4);
}

}  // namespace
}  // namespace clvideo::test
