// The library's contexts.
#include "compute/device/forking.hpp"
#include "pipeline/context.hpp"
#include "pipeline/reporter.hpp"

using namespace clvideo;

GstClvideoContext* gst_clvideo_context_new(const gchar* device, GError** error) {
  return guard<GstClvideoContext*>(error, nullptr, [&] {
    return context_for(Device::open(device != nullptr ? device : default_device())).release();
  });
}

GstClvideoContext* gst_clvideo_context_new_wrapped(cl_context context, cl_device_id device,
                                                   GError** error) {
  return guard<GstClvideoContext*>(error, nullptr, [&] {
    check_not_forked();
    std::vector<cl::Device> members;
    if (context != nullptr) members = cl::Context(context, true).getInfo<CL_CONTEXT_DEVICES>();
    const auto member =
        std::ranges::find(members, device, [](const cl::Device& each) { return each(); });
    if (member == members.end()) {
      throw Error(Failure::settings,
                  "The cl_device_id is not in the cl_context. Pass one of the context's devices.");
    }
    return context_for(std::make_shared<Device>(cl::Context(context, true), *member), true)
        .release();
  });
}

GstClvideoContext* gst_clvideo_context_from_element(GstElement* element, GError** error) {
  return guard<GstClvideoContext*>(error, nullptr, [&] {
    ContextPtr context = GST_IS_ELEMENT(element) != FALSE ? context_in_use_by(element) : nullptr;
    if (!context) {
      throw Error(
          Failure::no_device,
          "There is no context yet. Pass a clvideo element, or its pipeline, once it is PAUSED.");
    }
    return context.release();
  });
}

GstContext* gst_clvideo_context_to_gst_context(GstClvideoContext* context) {
  g_return_val_if_fail(GST_CLVIDEO_IS_CONTEXT(context), nullptr);
  return shareable(context, TRUE).release();
}

cl_context gst_clvideo_context_get_cl_context(GstClvideoContext* context) {
  return guard<cl_context>(nullptr, nullptr, [&] { return device_of(context)->context()(); });
}

cl_device_id gst_clvideo_context_get_cl_device(GstClvideoContext* context) {
  return guard<cl_device_id>(nullptr, nullptr, [&] { return device_of(context)->handle()(); });
}

const gchar* gst_clvideo_context_get_device_name(GstClvideoContext* context) {
  return guard<const gchar*>(nullptr, nullptr,
                             [&] { return device_of(context)->info().name.c_str(); });
}
