// Each error says what went wrong, and what to do about it.
#include "robustness/checked_stream.hpp"
#include "robustness/scene.hpp"

namespace clvideo::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string error_of(const std::string& element,
                     const std::string& caps = raw_caps("GRAY8", 48, 32)) {
  return Pipeline("videotestsrc num-buffers=1 ! " + caps + " ! " + element + " ! fakesink").run();
}

TEST(Errors, NoDriverSaysWhatToInstall) {
  in_own_process({}, [] {
    const ScratchFolder empty;
    enter({{"OCL_ICD_VENDORS", empty.path()}});
    for (const char* element : {"clscale", "clblur", "clupload", "cldownload"}) {
      EXPECT_THAT(error_of(element),
                  AllOf(HasSubstr("No OpenCL device"), HasSubstr("pocl-opencl-icd")));
    }
  });
}

TEST(Errors, ABrokenDriverIsNotTakenForAMissingOne) {
  in_own_process(posing_as("cpu"), [] {
    test_layer().inject({.only = "clGetDeviceIDs", .failing_call = 1});
    EXPECT_THAT(error_of("clblur"), HasSubstr("clGetDeviceIDs gave -5"));
  });
}

TEST(Errors, NoSuchDeviceListsTheDevices) {
  in_own_process(posing_as("cpu"), [] {
    for (const std::string wanted : {"gpu", "7", "abacus"}) {
      EXPECT_THAT(error_of("clblur device=" + wanted),
                  AllOf(HasSubstr('"' + wanted + '"'), testing::ContainsRegex("0: .*\\(cpu\\)")));
    }
  });
}

TEST(Errors, AForcedPathSaysWhatTheDeviceLacks) {
  in_own_process(posing_as("discrete,opencl12,no-images"), [] {
    EXPECT_THAT(error_of("clblur memory-path=svm"), HasSubstr("needs shared virtual memory"));
    EXPECT_THAT(error_of("clblur memory-path=image"), HasSubstr("needs image support"));
  });
  in_own_process(posing_as("discrete,few-formats"), [] {
    EXPECT_THAT(error_of("clblur memory-path=image"), HasSubstr("no image format"));
  });
  in_own_process(posing_as("discrete,little-memory"), [] {
    EXPECT_THAT(error_of("clblur memory-path=image", raw_caps("GRAY8", 1028, 4)),
                HasSubstr("image limit of 1024x1024"));
  });
}

TEST(Errors, AFailedBuildCarriesItsLog) {
  in_own_process({}, [] {
    test_layer().inject({.broken_compiler = true});
    EXPECT_THAT(error_of("clblur"),
                AllOf(HasSubstr("failed to build"), HasSubstr(layer::kCompilerComplaint)));
    test_layer().inject({});
    EXPECT_EQ(error_of("clblur"), "");
  });
}

TEST(Errors, ACompositorWhoseBuildFailedEndsItsStreamAndMixesAfterASeek) {
  in_own_process({}, [] {
    test_layer().inject({.broken_compiler = true});
    const Pipeline pipeline("videotestsrc ! " + raw_caps("GRAY8", 48, 32) +
                            " ! clcompositor ! appsink name=out sync=false async=false");
    EXPECT_THAT(pipeline.frames("out"), testing::IsEmpty());
    gboolean has_ended = FALSE;
    g_object_get(pipeline["out"], "eos", &has_ended, nullptr);
    EXPECT_TRUE(has_ended);
    EXPECT_THAT(pop_message(pipeline.bus(), GST_MESSAGE_ERROR), HasSubstr("failed to build"));

    test_layer().inject({});
    ASSERT_TRUE(gst_element_seek(pipeline.get(), 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                 GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET, 3 * GST_SECOND / 30));
    EXPECT_EQ(pipeline.frames("out").size(), 3);
  });
}

TEST(Errors, AFrameThatTheDeviceCannotHoldNamesTheLimit) {
  in_own_process(posing_as("discrete,little-memory"), [] {
    EXPECT_THAT(error_of("clblur", raw_caps("GRAY8", 4096, 2048)), HasSubstr("limit of 4194304"));
    EXPECT_EQ(calls_starting_with("clCreateBuffer") + calls_starting_with("clCreateImage"), 0);
  });
}

void hoard_frames_until_memory_runs_out() {
  const Image input(info_for(raw_caps("GRAY8", 1024, 512)));
  const BufferPtr frame = input.to_buffer();
  const Harness blur("clblur", input.caps());
  const auto next = [&] { return blur.push_and_pull(BufferPtr(gst_buffer_ref(frame.get()))); };
  std::vector<BufferPtr> hoard;
  do {
    hoard.push_back(next());
  } while (hoard.back() && hoard.size() < 100);
  EXPECT_THAT(blur.message(GST_MESSAGE_ERROR), HasSubstr("ran out of memory"));
  hoard.clear();
  blur.flush();
  EXPECT_NE(next(), nullptr);
}

TEST(Errors, RunningOutOfMemoryIsReportedAndPasses) {
  in_own_process(posing_as("discrete,little-memory"), hoard_frames_until_memory_runs_out);
  in_own_process(posing_as("integrated,little-memory"), hoard_frames_until_memory_runs_out);
}

}  // namespace
}  // namespace clvideo::test
