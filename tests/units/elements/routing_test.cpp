#include "elements/transform/routing.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"

namespace clvideo {
namespace {

TEST(Routing, FollowsFromTheFacts) {
  struct Row {
    Negotiation link;
    FrameFacts frame;
    Routing routing;
  };
  const std::array rows{
      Row{{.same_caps = true, .transparent = true},
          {.default_layout = false},
          {Route::forward, false}},
      Row{{.same_caps = true, .transparent = true}, {.has_passes = true}, {Route::filter, true}},
      Row{{.same_caps = true}, {.has_work = true}, {Route::forward, true}},
      Row{{.same_caps = true}, {.default_layout = false}, {Route::copy, true}},
      Row{{.downstream_reads_video_meta = true}, {.default_layout = false}, {Route::forward, true}},
      Row{{.output_on_device = true}, {}, {Route::copy, false}},
      Row{{.output_on_device = true}, {.on_device = true}, {Route::forward, false}},
      Row{{.output_on_device = true},
          {.has_passes = true, .host_wants_frames = true},
          {Route::filter, true}},
      Row{{.downstream_reads_on_device = true}, {.has_passes = true}, {Route::filter, false}},
      Row{{}, {.has_work = true, .cropped_elsewhere = true}, {Route::copy, true}},
      Row{{}, {.cropped_elsewhere = true}, {Route::forward, true}},
      Row{{.same_caps = true, .foreign_memory = true}, {}, {Route::forward, false}},
      Row{{.same_caps = true, .separate_views = true, .transparent = true},
          {},
          {Route::forward, false}}};
  for (const Row& row : rows)
    EXPECT_EQ(route_frame(row.link, row.frame), row.routing) << "row " << &row - rows.data();
}

TEST(Routing, NeverForwardsWhatItCannotFilter) {
  EXPECT_THROW(route_frame({.same_caps = true, .foreign_memory = true}, {.has_work = true}), Error);
  EXPECT_THROW(route_frame({.foreign_memory = true}, {}), Error);
  EXPECT_THROW(route_frame({.separate_views = true}, {.has_work = true}), Error);
  EXPECT_THROW(route_frame({.separate_views = true, .output_on_device = true}, {}), Error);
}

}  // namespace
}  // namespace clvideo
