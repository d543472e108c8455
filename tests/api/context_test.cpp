#include "api/application.hpp"

namespace clvideo::test {
namespace {

using OwnedContext = ObjectPtr<GstClvideoContext>;

constexpr const char* kTwoElements =
    "appsrc name=source caps=video/x-raw,format=GRAY8,width=64,height=48,framerate=30/1 ! "
    "clscale name=first ! video/x-raw(memory:CLMemory),width=40,height=30 ! "
    "cldownload name=second ! appsink name=sink sync=false";

cl::Context another_context(const api::Context& beside) {
  return {cl::Device(beside.opencl_device(), true)};
}

void expect_scaled(const Pipeline& pipeline, GstBuffer* frame, const Image& input) {
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  GstFlowReturn flow = GST_FLOW_ERROR;
  g_signal_emit_by_name(pipeline["source"], "push-buffer", frame, &flow);
  g_signal_emit_by_name(pipeline["source"], "end-of-stream", &flow);
  const std::vector<Image> frames = pipeline.frames("sink");
  ASSERT_EQ(frames.size(), 1) << pop_message(pipeline.bus(), GST_MESSAGE_ERROR);
  EXPECT_TRUE(is_within(Limit::filtered, frames[0], exact_scale(input, frames[0].info)));
  const bool discrete = text_of(pipeline["first"], "device-type") == "discrete";
  EXPECT_EQ(text_of(pipeline["first"], "memory-path"), discrete ? "image" : "svm");
}

TEST(Context, DescribesItsDevice) {
  const OwnedContext context(gst_clvideo_context_new(nullptr, nullptr));
  ASSERT_TRUE(GST_CLVIDEO_IS_CONTEXT(context.get()));
  EXPECT_FALSE(g_object_is_floating(context.get()));
  EXPECT_STREQ(G_OBJECT_TYPE_NAME(context.get()), "GstClvideoContext");
  const cl::Device device(gst_clvideo_context_get_cl_device(context.get()), true);
  const cl::Context opencl(gst_clvideo_context_get_cl_context(context.get()), true);
  EXPECT_EQ(opencl.getInfo<CL_CONTEXT_DEVICES>().at(0)(), device());
  EXPECT_THAT(device.getInfo<CL_DEVICE_NAME>(),
              testing::HasSubstr(gst_clvideo_context_get_device_name(context.get())));
}

TEST(Context, ChoosesAsThePropertyDoesAndOpensADeviceOnce) {
  const api::Context automatic("auto");
  const StringPtr shouted(g_ascii_strup(automatic.device_name() + 1, -1));
  for (const char* device : {"0", static_cast<const char*>(shouted.get())})
    EXPECT_EQ(api::Context(device).opencl_context(), automatic.opencl_context()) << device;
}

TEST(Context, ListsTheDevicesWhenNoneMatches) {
  Refusal refusal;
  EXPECT_TRUE(refusal.is(gst_clvideo_context_new("abacus", refusal.error()), GST_RESOURCE_ERROR,
                         GST_RESOURCE_ERROR_NOT_FOUND, api::Context().device_name()));
  EXPECT_EQ(gst_clvideo_context_new("abacus", nullptr), nullptr);
}

TEST(Context, TakesItsDefaultFromTheEnvironment) {
  const api::Context drivers_are_loaded;
  const StringPtr before(g_strdup(g_getenv("GST_CLVIDEO_DEVICE")));
  g_setenv("GST_CLVIDEO_DEVICE", "abacus", TRUE);
  EXPECT_THAT([] { api::Context(); },
              testing::ThrowsMessage<api::Error>(testing::HasSubstr("abacus")));
  EXPECT_NO_THROW(api::Context("auto"));
  g_setenv("GST_CLVIDEO_DEVICE", before ? before.get() : "", TRUE);
}

TEST(Context, RetainsAWrappedContextForAsLongAsItLives) {
  const api::Context usual;
  const cl::Context own = another_context(usual);
  const cl_uint references = own.getInfo<CL_CONTEXT_REFERENCE_COUNT>();
  {
    const api::Context wrapped(own(), usual.opencl_device());
    EXPECT_EQ(wrapped.opencl_context(), own());
    EXPECT_EQ(wrapped.opencl_device(), usual.opencl_device());
    EXPECT_GT(own.getInfo<CL_CONTEXT_REFERENCE_COUNT>(), references);
  }
  EXPECT_EQ(own.getInfo<CL_CONTEXT_REFERENCE_COUNT>(), references);
}

TEST(Context, RefusesToWrapADeviceThatIsNotInTheContext) {
  const api::Context usual;
  Refusal refusal;
  EXPECT_TRUE(refusal.blames_caller(
      gst_clvideo_context_new_wrapped(usual.opencl_context(), nullptr, refusal.error()),
      "not in the cl_context"));
  EXPECT_TRUE(refusal.blames_caller(
      gst_clvideo_context_new_wrapped(nullptr, usual.opencl_device(), refusal.error()),
      "not in the cl_context"));
}

TEST(Context, BecomesAGstContext) {
  const api::Context context;
  const MiniObjectPtr<GstContext> shared(gst_clvideo_context_to_gst_context(context.get()));
  EXPECT_STREQ(gst_context_get_context_type(shared.get()), "gst.clvideo.context");
  EXPECT_TRUE(gst_context_is_persistent(shared.get()));
}

TEST(Context, GivenToAPipelineServesItsElementsAndFrames) {
  const api::Context usual;
  const api::Context wrapped(another_context(usual)(), usual.opencl_device());
  const Image input = Image::noise(raw_caps("GRAY8", 64, 48));
  Pixels pixels(input);
  const Pipeline pipeline(kTwoElements);
  wrapped.give_to(pipeline.get());
  expect_scaled(pipeline, pixels.lend(wrapped, GST_CLVIDEO_FRAME_SHARED).get(), input);
  EXPECT_EQ(count_of(pipeline["first"], "host-copies"), 0);
  for (GstElement* element : {pipeline.get(), pipeline["first"], pipeline["second"]})
    EXPECT_EQ(api::Context(element).get(), wrapped.get());
}

TEST(Context, AFrameOfAnotherContextIsCopiedAcross) {
  const api::Context usual;
  const api::Context wrapped(another_context(usual)(), usual.opencl_device());
  const Image input = Image::noise(raw_caps("GRAY8", 64, 48));
  Pixels pixels(input);
  const Pipeline pipeline(kTwoElements);
  expect_scaled(pipeline, pixels.lend(wrapped, GST_CLVIDEO_FRAME_DEVICE).get(), input);
  EXPECT_EQ(count_of(pipeline["first"], "host-copies"), 1);
}

TEST(Context, ComesFromAPipelineOnceItIsPausedAndOutlivesIt) {
  std::optional<api::Context> made;
  {
    const Pipeline pipeline(kTwoElements);
    Refusal refusal;
    for (GstElement* element :
         {pipeline.get(), pipeline["first"], pipeline["sink"], static_cast<GstElement*>(nullptr)}) {
      EXPECT_TRUE(refusal.is(gst_clvideo_context_from_element(element, refusal.error()),
                             GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND, "PAUSED"));
    }
    gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
    made.emplace(pipeline.get());
    EXPECT_EQ(api::Context(pipeline["first"]).get(), made->get());
    EXPECT_EQ(api::Context(pipeline["second"]).get(), made->get());
    EXPECT_EQ(made->device_name(), text_of(pipeline["first"], "device"));
  }
  EXPECT_EQ(made->opencl_context(), api::Context().opencl_context());
}

TEST(Context, GettersReturnNullForWhatIsNotAContext) {
  EXPECT_EQ(gst_clvideo_context_get_cl_context(nullptr), nullptr);
  EXPECT_EQ(gst_clvideo_context_get_cl_device(nullptr), nullptr);
  EXPECT_EQ(gst_clvideo_context_get_device_name(nullptr), nullptr);
}

TEST(Context, FailsInCppWithTheGErrorsDomainAndCode) {
  using testing::Property;
  EXPECT_THAT([] { api::Context("abacus"); },
              testing::Throws<api::Error>(
                  testing::AllOf(Property(&api::Error::domain, GST_RESOURCE_ERROR),
                                 Property(&api::Error::code, GST_RESOURCE_ERROR_NOT_FOUND))));
}

}  // namespace
}  // namespace clvideo::test
