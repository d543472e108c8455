// GstAnalytics detections and segmentations.
#include <gst/gst.h>

#if GST_CHECK_VERSION(1, 26, 0)
#include <gmock/gmock.h>
#include <gst/analytics/analytics.h>

#include "support/accuracy.hpp"
#include "support/merger.hpp"
#include "support/reference_regions.hpp"

namespace clvideo::test {
namespace {

// A frame that is being given detections.
class Analysed {
 public:
  explicit Analysed(const Image& image)
      : buffer_(at(0, image.to_buffer())),
        meta_(gst_buffer_add_analytics_relation_meta(buffer_.get())) {}

  guint object(const char* type, const Area& box, float confidence = -1, float angle = 0) {
    GstAnalyticsMtd made;
    gst_analytics_relation_meta_add_oriented_od_mtd(meta_, g_quark_from_string(type), box.x, box.y,
                                                    box.width, box.height, angle, confidence,
                                                    &made);
    return made.id;
  }
  guint segmentation(BufferPtr mask, std::vector<guint> ids, const Area& area) {
    GstAnalyticsMtd made;
    gst_analytics_relation_meta_add_segmentation_mtd(
        meta_, mask.release(), GST_SEGMENTATION_TYPE_INSTANCE, ids.size(), ids.data(), area.x,
        area.y, area.width, area.height, &made);
    return made.id;
  }
  guint classes(const std::vector<const char*>& names) {
    std::vector<GQuark> quarks(names.size());
    std::ranges::transform(names, quarks.begin(), g_quark_from_string);
    std::vector<float> levels(names.size(), 0.9F);
    GstAnalyticsMtd made;
    gst_analytics_relation_meta_add_cls_mtd(meta_, names.size(), levels.data(), quarks.data(),
                                            &made);
    return made.id;
  }
  void relate(guint from, guint to, GstAnalyticsRelTypes how = GST_ANALYTICS_REL_TYPE_RELATE_TO) {
    gst_analytics_relation_meta_set_relation(meta_, how, from, to);
  }
  BufferPtr take() { return std::move(buffer_); }

 private:
  BufferPtr buffer_;
  GstAnalyticsRelationMeta* meta_;
};

class Analytics : public OnEveryPath {
 protected:
  static Image white(int width, int height) {
    return {raw_caps("GRAY8", width, height, "pixel-aspect-ratio=1/1"),
            [](int, int, int) { return 255; }};
  }
  static Image black(const Image& like) { return exact_fill(like.info, 0xff000000); }
  // An L, which no flip or turn leaves as it is.
  static bool is_on_letter(int x, int y) { return x < 2 || (y >= 3 && x < 5); }
  static Samples letter() {
    return Image(raw_caps("GRAY8", 7, 5),
                 [](int, int x, int y) { return is_on_letter(x, y) ? 255 : 0; })
        .components[0];
  }
  static BufferPtr letter_ids(const char* format, int on, int off) {
    const Image ids(raw_caps(format, 7, 5),
                    [&](int, int x, int y) { return is_on_letter(x, y) ? on : off; });
    BufferPtr buffer = ids.to_buffer();
    gst_buffer_add_video_meta(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, ids.info.finfo->format, 7,
                              5);
    return buffer;
  }
  // As yolosegv8tensordec makes it: a part of a larger buffer, whose stride it does not follow.
  static BufferPtr with_yolo_mask(const Image& frame, const Area& box, int columns = 7) {
    std::vector<uint8_t> cells(160UL * 160, 9);
    for (int i = 0; i < 35; ++i) cells[i] = is_on_letter(i % 7, i / 7) ? 3 : 0;
    BufferPtr mask(gst_buffer_new_memdup(cells.data(), cells.size()));
    GstVideoMeta* meta = gst_buffer_add_video_meta(mask.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                                   GST_VIDEO_FORMAT_GRAY8, 160, 160);
    meta->width = columns;
    meta->height = 5;
    Analysed analysed(frame);
    const guint object = analysed.object("person", box);
    analysed.relate(object, analysed.segmentation(std::move(mask), {0}, box));
    return analysed.take();
  }
};
INSTANTIATE_FOR_EVERY_PATH(Analytics);

TEST_P(Analytics, DetectionsAreCoveredAndPassedOn) {
  const Image input = white(320, 180);
  Analysed frame(input);
  frame.object("face", {40, 30, 200, 100}, 0.6F);
  frame.object("face", {0, 0, 9, 9}, 0.4F);
  frame.object("tree", {300, 0, 9, 9});
  frame.object("face", {280, 150, 20, 10}, -1, 0.5F);
  const Harness first(on_path("clblur sigma=1"), input.caps());
  const Harness harness(on_path("clblur method=fill roi=face min-confidence=0.5"), input.caps());
  EXPECT_TRUE(is_within(
      Limit::exact, harness.process(first.push_and_pull(frame.take())),
      pasted(pasted(input, black(input), {40, 30, 200, 100}), black(input), {278, 145, 24, 20})));
  EXPECT_EQ(count_of(harness.element(), "boxes-seen"), 4);
  expect_path_by_name(harness.element());
}

TEST_P(Analytics, BoxesAndMasksFollowEveryTurnCropAndBorder) {
  const Image input = white(64, 48);
  const Area box{4, 10, 28, 20};
  for (const char* shape : {"rectangle", "mask"}) {
    const Image covered = blended(
        input, black(input),
        *shape == 'm' ? coverage_of(input.info, letter(), box) : coverage_of(input.info, box));
    for (const char* direction :
         {"identity", "90r", "180", "90l", "horiz", "vert", "ul-lr", "ur-ll"}) {
      const bool turns = *direction == '9' || *direction == 'u';
      const Image output = turns ? white(60, 56) : white(56, 60);
      const Harness scale(
          std::string("clscale crop-left=8 border-color=0xffffffff video-direction=") + direction,
          input.caps(), output.caps());
      const Harness harness(on_path(std::string("clblur method=fill roi=person shape=") + shape),
                            output.caps());
      const Scaling scaling{.crop = Area{8, 0, 56, 48},
                            .picture = turns ? Area{6, 0, 48, 56} : Area{0, 6, 56, 48},
                            .direction = direction,
                            .border = 0xffffffff};
      EXPECT_TRUE(is_within(Limit::filtered,
                            harness.process(scale.push_and_pull(with_yolo_mask(input, box))),
                            exact_scale(covered, output.info, scaling)))
          << shape << ' ' << direction;
      expect_path_by_name(harness.element());
    }
  }
}

TEST_P(Analytics, ARegionIsSelectedBeforeItIsEnlarged) {
  const Image input = white(70, 50);
  const Area all{0, 0, 70, 50};
  const Harness harness(on_path("clblur method=fill roi=person"), input.caps());
  for (const auto& [format, id] :
       {std::pair("GRAY8", 15), {"GRAY16_LE", 300}, {"GRAY16_BE", 300}}) {
    Analysed frame(input);
    const guint map =
        frame.segmentation(letter_ids(format, id, 44), {44, 7, static_cast<guint>(id)}, all);
    frame.relate(map, frame.classes({"wall", "person", "person"}), GST_ANALYTICS_REL_TYPE_N_TO_N);
    EXPECT_TRUE(is_within(Limit::filtered, harness.process(frame.take()),
                          blended(input, black(input), coverage_of(input.info, letter(), all))))
        << format;
  }
  expect_path(harness.element());
}

TEST_P(Analytics, NoCellsMeanTheBoxAndTooFewTheWholeFrame) {
  const Image input = white(64, 48);
  const Area box{4, 10, 28, 20};
  const Harness harness(on_path("clblur method=fill roi=person shape=mask"), input.caps());
  EXPECT_TRUE(is_within(Limit::exact, harness.process(with_yolo_mask(input, box, 0)),
                        pasted(input, black(input), box)));
  EXPECT_EQ(harness.message(GST_MESSAGE_WARNING), "");
  const Harness flip("clscale video-direction=vert", input.caps());
  for (const int columns : {6000, G_MAXINT, -1}) {
    EXPECT_TRUE(is_within(Limit::exact, harness.process(with_yolo_mask(input, box, columns)),
                          black(input)));
    EXPECT_TRUE(is_within(Limit::exact,
                          harness.process(flip.push_and_pull(with_yolo_mask(input, box, columns))),
                          black(input)));
  }
  EXPECT_THAT(harness.message(GST_MESSAGE_WARNING), testing::HasSubstr("A mask is"));
  expect_path(harness.element());
}

TEST_P(Analytics, ComeFromASmallSideBranchWithTheirMasks) {
  const Image input = white(128, 96);
  const Merger merger("", input.caps(), "boxes_0", white(64, 48).caps());
  merger.push_side(with_yolo_mask(white(64, 48), {4, 10, 28, 20}));
  merger.push(at(0, input.to_buffer()));
  const Harness harness(on_path("clblur method=fill roi=person shape=mask"), input.caps());
  EXPECT_TRUE(
      is_within(Limit::filtered, harness.process(merger.pull()),
                blended(input, black(input), coverage_of(input.info, letter(), {8, 20, 56, 40}))));
  expect_path(harness.element());
}

}  // namespace
}  // namespace clvideo::test
#endif
