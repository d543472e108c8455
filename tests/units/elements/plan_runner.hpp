// Runs plans on the device, for an element that does nothing else.
#pragma once

#include "elements/common/device_link.hpp"
#include "elements/common/frames.hpp"
#include "plan/scale/scale_plan.hpp"
#include "support/harness.hpp"

namespace clvideo {

inline Stream stream_of(const std::string& caps) {
  return Stream(CapsPtr(gst_caps_from_string(caps.c_str())).get());
}

struct Source {
  explicit Source(const test::Image& pixels) : image(pixels) {}
  InputFrame frame() const { return stored_frame(buffer.get(), stream); }

  test::Image image;
  Stream stream = stream_of(image.caps());
  BufferPtr buffer = image.to_buffer();
};

inline Scaling onto_all_of(const Picture& from, const Picture& to) {
  return {.framing = {Rect::of(from.size), Rect::of(to.size)}, .scaler = {.dither = false}};
}

class PlanRunner : public test::OnEveryPath {
 protected:
  BufferPtr run(Plan plan, std::vector<InputFrame> inputs, const Stream& output,
                const Picture& picture) {
    const std::string path = GetParam();
    DeviceSettings settings{default_device()};
    settings.executor.path = path == "svm"     ? MemoryPath::svm
                             : path == "image" ? MemoryPath::image
                                               : MemoryPath::buffer;
    BufferPtr result = link_.run(
        settings, {std::make_shared<Plan>(std::move(plan)), std::move(inputs), &output, picture});
    EXPECT_EQ(gst_structure_get_string(stats().get(), "memory-path"), path);
    return result;
  }

  StructurePtr stats() const { return link_.stats(false); }

 private:
  ObjectPtr<GstElement> element_{GST_ELEMENT(gst_object_ref_sink(gst_bin_new(nullptr)))};
  DeviceLink link_{element_.get(), std::make_shared<Reporter>(element_.get())};
};

}  // namespace clvideo
