#include "memory/opencl/pool.hpp"

#include <gtest/gtest.h>

#include "support/image.hpp"

namespace clvideo {
namespace {

class Pool : public testing::Test {
 protected:
  Pool() { gst_buffer_pool_set_active(pool_.get(), TRUE); }
  ~Pool() override { gst_buffer_pool_set_active(pool_.get(), FALSE); }

  // Holds so many buffers at once, and returns how many had to be made.
  int hold(size_t count) {
    const GQuark known = g_quark_from_static_string("known");
    std::vector<BufferPtr> held;
    int made = 0;
    for (GstBuffer* buffer = nullptr; held.size() < count; held.emplace_back(buffer)) {
      gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, nullptr);
      if (gst_mini_object_get_qdata(GST_MINI_OBJECT(buffer), known) == nullptr) ++made;
      gst_mini_object_set_qdata(GST_MINI_OBJECT(buffer), known, this, nullptr);
    }
    return made;
  }

 private:
  const ObjectPtr<GstAllocator> allocator_{gst_allocator_find(nullptr)};
  const CapsPtr caps_{gst_caps_from_string(test::raw_caps("GRAY8", 2048, 1024).c_str())};
  const ObjectPtr<GstBufferPool> pool_ = make_pool(allocator_.get(), caps_.get(), 2 << 20, 4);
};

TEST_F(Pool, KeepsEightOfABurst) {
  EXPECT_EQ(hold(300), 300);
  EXPECT_EQ(hold(300), 292);
  EXPECT_EQ(hold(300), 292);
}

TEST_F(Pool, LearnsTheSizeOfABatchAndForgetsIt) {
  hold(32);
  hold(32);
  EXPECT_EQ(hold(32), 0);
  for (int frame = 0; frame < 600; ++frame) hold(1);
  EXPECT_EQ(hold(32), 24);
}

}  // namespace
}  // namespace clvideo
