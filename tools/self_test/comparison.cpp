#include "comparison.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "base/text.hpp"
#include "lone_element.hpp"

namespace clvideo::info {
namespace {

// The second round uses the memory of the first again, so a stale copy shows.
constexpr int kRounds = 2;
constexpr int kPooledFramesInFlight = 2;

GstVideoInfo video_info_for(const FrameKind& kind) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, kind.format, kind.size.width, kind.size.height);
  if (GST_VIDEO_INFO_IS_YUV(&info)) {
    gst_video_colorimetry_from_string(&info.colorimetry, GST_VIDEO_COLORIMETRY_BT709);
    info.chroma_site = GST_VIDEO_CHROMA_SITE_JPEG;
  }
  return info;
}

int largest_code(const GstVideoInfo& info) {
  return (1 << GST_VIDEO_INFO_COMP_DEPTH(&info, 0)) - 1;
}

// Noise shows a wrong tap of a narrow filter, and large squares show one of a wide filter.
Components test_picture(const GstVideoInfo& info, GRand* random) {
  constexpr int square = 23;
  Components picture;
  for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS(&info); ++c) {
    Samples& samples = picture.emplace_back(
        Size{GST_VIDEO_INFO_COMP_WIDTH(&info, c), GST_VIDEO_INFO_COMP_HEIGHT(&info, c)});
    Samples levels({samples.size.width / square + 1, samples.size.height / square + 1});
    std::ranges::generate(levels.codes, [&] { return g_rand_double(random); });
    for (int y = 0; y < samples.size.height; ++y) {
      for (int x = 0; x < samples.size.width; ++x) {
        const double light = levels.at(x / square, y / square) + g_rand_double(random) - 0.5;
        samples.at(x, y) = std::round(std::clamp(light, 0.0, 1.0) * largest_code(info));
      }
    }
  }
  return picture;
}

// The samples of a frame whose components each have their own byte, or the low bits of a word.
class MappedFrame {
 public:
  MappedFrame(const LoneElement& element, GstBuffer* buffer, const GstVideoInfo& info,
              GstMapFlags flags) {
    // It does not throw on success, which would leave the frame mapped.
    if (gst_video_frame_map(&frame_, &info, buffer, flags) == FALSE)
      element.require(false, "Mapping a frame");
  }
  MappedFrame(const MappedFrame&) = delete;
  MappedFrame& operator=(const MappedFrame&) = delete;
  ~MappedFrame() { gst_video_frame_unmap(&frame_); }

  int code(int c, int x, int y) const {
    const guint8* bytes = place(c, x, y);
    return is_deep() ? GST_READ_UINT16_LE(bytes) : *bytes;
  }
  void set_code(int c, int x, int y, int code) {
    guint8* bytes = place(c, x, y);
    bytes[0] = code & 255;
    if (is_deep()) bytes[1] = code >> 8;
  }

 private:
  bool is_deep() const { return GST_VIDEO_FRAME_COMP_DEPTH(&frame_, 0) > 8; }
  guint8* place(int c, ptrdiff_t x, ptrdiff_t y) const {
    return GST_VIDEO_FRAME_COMP_DATA(&frame_, c) + y * GST_VIDEO_FRAME_COMP_STRIDE(&frame_, c) +
           x * GST_VIDEO_FRAME_COMP_PSTRIDE(&frame_, c);
  }

  GstVideoFrame frame_{};
};

template <typename Visit>
void visit_samples(const Components& picture, const Visit& visit) {
  for (int c = 0; c < std::ssize(picture); ++c) {
    for (int y = 0; y < picture[c].size.height; ++y) {
      for (int x = 0; x < picture[c].size.width; ++x) visit(c, x, y, picture[c].at(x, y));
    }
  }
}

class Examination {
 public:
  Examination(const Check& check, const std::string& properties, unsigned seed)
      : check_(check),
        element_(text(check.element, " ", properties)),
        random_(g_rand_new_with_seed(seed), g_rand_free) {
    element_.start(input_, output_);
  }

  void run_round() {
    std::vector<Result> results;
    results.reserve(kPooledFramesInFlight + 1);
    for (int frame = 0; frame < kPooledFramesInFlight; ++frame) {
      BufferPtr pooled = element_.pooled_frame();
      Components picture = paint(pooled.get());
      results.push_back({"the pool", std::move(picture), element_.filter(std::move(pooled))});
    }
    ordinary_.reset(gst_buffer_make_writable(ordinary_.release()));
    Components picture = paint(ordinary_.get());
    results.push_back({"ordinary memory", std::move(picture),
                       element_.filter(BufferPtr(gst_buffer_ref(ordinary_.get())))});
    for (const Result& result : results) grade(result);
  }

  Comparison outcome() const {
    if (wrong_ == 0) return {largest_error_};
    return {largest_error_,
            text(wrong_, " of ", graded_, " samples are wrong. The worst is ", worst_, ".")};
  }

 private:
  struct Result {
    const char* origin;
    Components input;
    BufferPtr output;
  };

  Components paint(GstBuffer* buffer) {
    Components picture = test_picture(input_, random_.get());
    MappedFrame frame(element_, buffer, input_, GST_MAP_WRITE);
    visit_samples(picture, [&](int c, int x, int y, double code) {
      frame.set_code(c, x, y, static_cast<int>(code));
    });
    return picture;
  }

  void grade(const Result& result) {
    const MappedFrame frame(element_, result.output.get(), output_, GST_MAP_READ);
    const double top = largest_code(output_);
    ++frames_;
    visit_samples(check_.exact(result.input), [&](int c, int x, int y, double unclipped) {
      if (std::isnan(unclipped)) return;
      const double exact = std::clamp(unclipped, 0.0, top);
      const double error = std::abs(frame.code(c, x, y) - exact);
      ++graded_;
      wrong_ += error > check_.limit ? 1 : 0;
      if (error <= largest_error_) return;
      largest_error_ = error;
      worst_ =
          text(frame.code(c, x, y), " for ", std::fixed, std::setprecision(1), exact, " at ", x,
               ",", y, " of component ", c, " in frame ", frames_, ", from ", result.origin);
    });
  }

  const Check& check_;
  GstVideoInfo input_ = video_info_for(check_.input);
  GstVideoInfo output_ = video_info_for(check_.output);
  LoneElement element_;
  BufferPtr ordinary_{gst_buffer_new_allocate(nullptr, input_.size, nullptr)};
  std::unique_ptr<GRand, void (*)(GRand*)> random_;
  int frames_ = 0;
  int graded_ = 0;
  int wrong_ = 0;
  double largest_error_ = 0;
  std::string worst_;
};

}  // namespace

Comparison compare(const Check& check, const std::string& properties, unsigned seed) {
  Examination examination(check, properties, seed);
  for (int round = 0; round < kRounds; ++round) examination.run_round();
  return examination.outcome();
}

}  // namespace clvideo::info
