// Queries and events from other threads, while an element starts and stops.
#include <thread>

#include "robustness/scene.hpp"
#include "support/buffers.hpp"
#include "support/harness.hpp"

namespace clvideo::test {
namespace {

class Stopping : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(, Stopping,
                         testing::Values("clblur roi=face regions=0,0,8,8",
                                         "clscale video-direction=auto zoom=2"),
                         [](const auto& element) { return std::string(element.param, 6); });

bool answers_allocation(GstPad* pad, const std::string& caps) {
  const MiniObjectPtr<GstQuery> query(
      gst_query_new_allocation(CapsPtr(gst_caps_from_string(caps.c_str())).get(), TRUE));
  return gst_pad_query(pad, query.get()) != FALSE;
}

// A producer that is slow to take a frame back keeps the element inside its drain.
BufferPtr slow_to_release(GstBufferPool* pool) {
  GstBuffer* frame = nullptr;
  gst_buffer_pool_acquire_buffer(pool, &frame, nullptr);
  gst_buffer_memset(frame, 0, 0, gst_buffer_get_size(frame));
  static char byte = 0;
  const BufferPtr token(gst_buffer_new_wrapped_full(GstMemoryFlags{}, &byte, 1, 0, 1, nullptr,
                                                    [](gpointer) { g_usleep(2000); }));
  gst_buffer_add_parent_buffer_meta(frame, token.get());
  return BufferPtr(frame);
}

TEST_P(Stopping, QueriesAndEventsMeetAStopAndAStart) {
  in_own_process(posing_as(""), [] {
    const std::string caps = raw_caps("RGBA", 64, 64);
    const ObjectPtr<GstBufferPool> pool = active_pool(info_for(caps), 0);
    for (int round = 0; round < 30; ++round) {
      const Harness harness(GetParam(), caps);
      const ObjectPtr<GstPad> sink(gst_element_get_static_pad(harness.element(), "sink"));
      for (int frame = 0; frame < 3; ++frame)
        ASSERT_TRUE(harness.push_and_pull(slow_to_release(pool.get())));
      const std::jthread upstream([&](const std::stop_token& stop) {
        g_usleep(100L * round);
        while (!stop.stop_requested()) {
          answers_allocation(sink.get(), caps);
          gst_pad_query(sink.get(), MiniObjectPtr<GstQuery>(gst_query_new_drain()).get());
          gst_pad_send_event(sink.get(), gst_event_new_stream_start("again"));
          gst_caps_unref(gst_pad_query_caps(sink.get(), nullptr));
          text_of(harness.element(), "device");
          g_usleep(50);
        }
      });
      for (const GstState state : {GST_STATE_READY, GST_STATE_PLAYING, GST_STATE_READY})
        ASSERT_EQ(gst_element_set_state(harness.element(), state), GST_STATE_CHANGE_SUCCESS);
      // An answer would open the device again, with no stop to close it.
      EXPECT_FALSE(answers_allocation(sink.get(), caps));
      EXPECT_EQ(harness.message(GST_MESSAGE_ERROR), "");
    }
    gst_buffer_pool_set_active(pool.get(), FALSE);
  });
}

}  // namespace
}  // namespace clvideo::test
