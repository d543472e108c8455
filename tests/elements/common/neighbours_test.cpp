// What the elements invite from their neighbours, and what they say when nothing will do.
#include <gmock/gmock.h>

#include "support/accuracy.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kFields = ",format=RGBA,width=16,height=16,framerate=30/1";

std::string video_in(const std::string& memory) {
  return (memory.empty() ? "video/x-raw" : "video/x-raw(memory:" + memory + ")") + kFields;
}

// Has a pad answer caps queries with these.
void offer(GstPad* pad, const std::string& caps) {
  const auto answer = [](GstPad*, GstPadProbeInfo* probe, gpointer own) {
    GstQuery* query = GST_PAD_PROBE_INFO_QUERY(probe);
    if (GST_QUERY_TYPE(query) != GST_QUERY_CAPS) return GST_PAD_PROBE_OK;
    gst_query_set_caps_result(query, GST_CAPS(own));
    return GST_PAD_PROBE_HANDLED;
  };
  gst_pad_add_probe(
      pad,
      static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_QUERY_UPSTREAM | GST_PAD_PROBE_TYPE_PUSH),
      answer, gst_caps_from_string(caps.c_str()),
      [](gpointer own) { gst_mini_object_unref(GST_MINI_OBJECT(own)); });
}

// What a source sends that takes its GPU's memory whenever it may, however it asks.
std::string greedy_choice(const Harness& harness, const std::string& memory) {
  const CapsPtr wish(gst_caps_from_string(video_in(memory).c_str()));
  for (GstCaps* filter : {wish.get(), static_cast<GstCaps*>(nullptr)}) {
    const CapsPtr answer(gst_pad_peer_query_caps(harness.get()->srcpad, filter));
    if (gst_caps_can_intersect(answer.get(), wish.get()) != FALSE) return video_in(memory);
  }
  return video_in("");
}

TEST(Neighbours, ASourceWithAChoiceGivesMemoryThatALaterSettingCanFilter) {
  const Image input = Image::noise(video_in(""));
  for (const std::string memory : {"DMABuf", "VAMemory", "GLMemory"}) {
    const std::string both = video_in(memory) + ';' + video_in("");
    for (const std::string& sink : {both, std::string()}) {
      const Harness harness("clscale video-direction=auto", "", sink);
      offer(harness.get()->srcpad, both);
      ASSERT_EQ(greedy_choice(harness, memory), video_in("")) << memory << " to " << sink;
      harness.set_caps(video_in(""));
      EXPECT_EQ(harness.process(input).components, input.components);
      gst_harness_push_event(harness.get(), gst_event_new_tag(gst_tag_list_new(
                                                GST_TAG_IMAGE_ORIENTATION, "rotate-90", nullptr)));
      EXPECT_TRUE(is_within(Limit::exact, harness.process(input),
                            exact_scale(input, input.info, {.direction = "90r"})));
    }
  }
}

TEST(Neighbours, OtherMemoryPassesIfEitherHasNoChoiceUntilThereIsWork) {
  const std::string gl = video_in("GLMemory");
  const std::string both = gl + ';' + video_in("");
  for (const auto& [source, sink] : {std::pair(gl, both), {both, gl}}) {
    const Harness harness("clscale", "", sink);
    offer(harness.get()->srcpad, source);
    ASSERT_EQ(greedy_choice(harness, "GLMemory"), gl);
    harness.set_caps(gl);
    const BufferPtr frame(gst_buffer_new());
    EXPECT_EQ(harness.push_and_pull(BufferPtr(gst_buffer_ref(frame.get()))), frame);
    harness.set("zoom", "1.5");
    EXPECT_FALSE(harness.push_and_pull(BufferPtr(gst_buffer_ref(frame.get()))));
    EXPECT_THAT(harness.message(GST_MESSAGE_ERROR), HasSubstr("Put gldownload in front"));
  }
}

TEST(Neighbours, WhatCannotBeNegotiatedNamesTheElementToPutInFront) {
  const auto source = [](const std::string& caps) {
    return "fakesrc num-buffers=1 sizetype=fixed format=time ! " + caps;
  };
  const std::string fields = "videotestsrc num-buffers=1 ! video/x-raw,interlace-mode=interleaved";
  const std::string frames = " ! video/x-raw,interlace-mode=progressive";
  for (const auto& [pipeline, cure] : std::vector<std::pair<std::string, std::string>>{
           {source(video_in("GLMemory")) + " ! clblur", "gldownload"},
           {source(video_in("GLMemory")) + " ! queue ! clblur", "gldownload"},
           {source(video_in("GLMemory")) + " ! clredact detector=identity", "gldownload"},
           {source(video_in("VAMemory")) + " ! clscale zoom=2", "vapostproc"},
           {source(video_in("VAMemory")) + " ! clscale ! video/x-raw", "vapostproc"},
           {source(video_in("VulkanImage")) + " ! clupload", "vulkandownload"},
           {"videotestsrc num-buffers=1 ! video/x-bayer ! clscale", "bayer2rgb"},
           {"videotestsrc num-buffers=1 ! video/x-raw,format=v210 ! clupload", "videoconvert"},
           {source(raw_caps("RGB16", 16, 16)) + " ! queue ! clupload ! clscale", "videoconvert"},
           {fields + " ! clscale" + frames, "cldeinterlace"},
           {fields + " ! queue ! clblur ! clscale" + frames, "cldeinterlace"}}) {
    try {
      EXPECT_THAT(Pipeline(pipeline + " ! fakesink").run(), HasSubstr("Put " + cure)) << pipeline;
    } catch (const std::exception& error) {
      ADD_FAILURE() << pipeline << ": " << error.what();
    }
  }
}

TEST(Neighbours, AreOfferedOnlyFormatsThatKernelsReadInDeviceMemory) {
  for (const auto& [format, is_offered] :
       {std::pair("NV12", true), {"v210", false}, {"RGB16", false}}) {
    const Harness scale("clscale", "");
    offer(scale.get()->srcpad, raw_caps(format, 48, 16));
    const CapsPtr on_device(gst_caps_from_string("video/x-raw(memory:CLMemory)"));
    gst_caps_set_simple(on_device.get(), "format", G_TYPE_STRING, format, nullptr);
    const CapsPtr answer(gst_pad_peer_query_caps(scale.get()->sinkpad, on_device.get()));
    EXPECT_EQ(gst_caps_is_empty(answer.get()) == FALSE, is_offered) << format;
  }
}

TEST(Overlays, AreDrawnIfTheSinkWillNotDrawThem) {
  const auto picture = [](const std::string& elements) {
    return Pipeline("videotestsrc num-buffers=1 pattern=black ! " + raw_caps("I420", 320, 120) +
                    " ! " + elements + " ! appsink name=out")
        .frames("out")
        .at(0);
  };
  for (const std::string overlay : {"textoverlay text=Hello", "timeoverlay"}) {
    const Image drawn = picture(overlay);
    ASSERT_GT(std::ranges::max(drawn.components[0].values), 100);
    for (const std::string before : {"clblur sigma=1", "clscale video-direction=horiz"}) {
      for (const std::string after : {"clblur regions=0,0,2,2", "clscale", "clupload ! cldownload",
                                      "queue ! clscale ! clblur regions=0,0,2,2"}) {
        EXPECT_TRUE(
            is_within(Limit::exact, picture(before + " ! " + overlay + " ! " + after), drawn))
            << before << " ! " << overlay << " ! " << after;
      }
    }
  }
}

TEST(Neighbours, ClscaleInvitesAnOverlayForASinkThatNamesItAndClblurNever) {
  const std::string both =
      std::string("video/x-raw(meta:GstVideoOverlayComposition)") + kFields + ';' + video_in("");
  const auto invited = [&](const char* element, const std::string& sink) {
    const Harness harness(element, "", sink);
    offer(harness.get()->srcpad, both);
    const CapsPtr answer(gst_pad_peer_query_caps(harness.get()->srcpad, nullptr));
    return std::string(StringPtr(gst_caps_to_string(answer.get())).get());
  };
  EXPECT_THAT(invited("clscale", both), HasSubstr("Overlay"));
  EXPECT_THAT(invited("clscale", ""), Not(HasSubstr("Overlay")));
  EXPECT_THAT(invited("clblur", both), Not(HasSubstr("Overlay")));
}

TEST(Neighbours, EmptyBuffersAreDroppedWithOneWarning) {
  const Image input = Image::noise(raw_caps("GRAY8", 16, 16));
  for (const char* element : {"clscale", "clscale zoom=2", "clblur", "clupload"}) {
    const Harness harness(element, input.caps());
    const Image before = harness.process(input);
    for (int i = 0; i < 3; ++i)
      EXPECT_EQ(gst_harness_push(harness.get(), gst_buffer_new()), GST_FLOW_OK);
    EXPECT_EQ(gst_harness_buffers_in_queue(harness.get()), 0);
    EXPECT_EQ(harness.process(input).components, before.components);
    EXPECT_THAT(harness.message(GST_MESSAGE_WARNING), HasSubstr("holds no picture"));
    EXPECT_EQ(harness.message(GST_MESSAGE_WARNING), "");
  }
}

}  // namespace
}  // namespace clvideo::test
