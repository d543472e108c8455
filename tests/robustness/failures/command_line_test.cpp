// GStreamer's own tools, run as a user runs them.
#include <gio/gio.h>

#include <csignal>
#include <cstring>

#include "robustness/checked_stream.hpp"
#include "robustness/scene.hpp"

namespace clvideo::test {
namespace {

class Tool {
 public:
  explicit Tool(const std::string& command) {
    g_auto(GStrv) words = g_strsplit(command.c_str(), " ", -1);
    g_autoptr(GError) error = nullptr;
    process_.reset(g_subprocess_newv(words, G_SUBPROCESS_FLAGS_STDOUT_PIPE, &error));
    if (!process_) throw std::runtime_error(error->message);
    output_.reset(g_data_input_stream_new(g_subprocess_get_stdout_pipe(process_.get())));
  }
  ~Tool() { g_subprocess_force_exit(process_.get()); }
  Tool(const Tool&) = delete;
  Tool& operator=(const Tool&) = delete;

  bool prints(const char* words) const {
    while (const StringPtr line{
        g_data_input_stream_read_line(output_.get(), nullptr, nullptr, nullptr)}) {
      if (std::strstr(line.get(), words) != nullptr) return true;
    }
    return false;
  }
  void interrupt() const { g_subprocess_send_signal(process_.get(), SIGINT); }
  bool succeeds() const {
    return g_subprocess_wait_check(process_.get(), nullptr, nullptr) != FALSE;
  }

 private:
  ObjectPtr<GSubprocess> process_;
  ObjectPtr<GDataInputStream> output_;
};

TEST(CommandLine, InspectWorksWithNoDriver) {
  in_own_process({{"LC_ALL", "C"}}, [] {
    const ScratchFolder empty;
    enter({{"OCL_ICD_VENDORS", empty.path()}});
    const Tool inspect("gst-inspect-1.0 clblur");
    EXPECT_TRUE(inspect.prints("memory-path"));
    EXPECT_TRUE(inspect.succeeds());
  });
}

class Shutdown : public OnEveryDevice {
 protected:
  // The sink plays in real time and maps nothing, so the queue is full of frames on the device.
  static void expect_prompt_exit(const std::string& options, int frames, const char* cue) {
    on_device([&] {
      // PoCL's default. Otherwise LLVM takes SIGINT while gst-launch-1.0 is installing its handler.
      enter({{"LC_ALL", "C"}, {"POCL_SIGFPE_HANDLER", "1"}});
      const std::string pipeline = kScaleAndBlur + std::string(kQueuedSink);
      ASSERT_TRUE(is_complete(CheckedStream(source_of(1) + pipeline).run(), 1)) << "compiling";
      const Tool launch("gst-launch-1.0 " + options + source_of(frames) + pipeline + " sync=true");
      ASSERT_TRUE(launch.prints(cue));
      if (frames == kEndless) launch.interrupt();
      EXPECT_LT(time_of([&] { EXPECT_TRUE(launch.succeeds()); }), 2s);
    });
  }
};

TEST_P(Shutdown, IsPromptAtTheEnd) {
  expect_prompt_exit("", 4, "Got EOS");
}

TEST_P(Shutdown, IsPromptOnSigint) {
  expect_prompt_exit("", kEndless, "New clock");
}

TEST_P(Shutdown, IsPromptOnSigintThatDrains) {
  expect_prompt_exit("-e ", kEndless, "New clock");
}

INSTANTIATE_TEST_SUITE_P(, Shutdown, testing::Values("", "integrated", "discrete"),
                         [](const auto& pose) { return name_for_pose(pose.param); });

}  // namespace
}  // namespace clvideo::test
