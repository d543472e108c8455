// CUDA memory through libgstcuda, on its mock driver or on a real one, with every command late.
#include <dlfcn.h>

#include <filesystem>
#include <future>
#include <set>
#include <thread>

#include "cuda/cuda_peer.hpp"
#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/mixing.hpp"
#include "support/reference.hpp"
#include "support/reference_fields.hpp"
#include "support/tensors.hpp"

namespace clvideo::test {
namespace {

using testing::HasSubstr;

const std::string kHost = raw_caps("NV12", 70, 46);
const std::string kCuda = in_cuda(kHost);

void with_peer(const std::function<void(const CudaPeer&)>& body,
               const Environment& scene = with_cuda()) {
  in_own_process(scene, [&] {
    if (!has_nvidia_gpu()) test_layer().inject({.longest_delay = 2ms});
    body(CudaPeer());
  });
}

// Its caps come after the peer's context, as they do in a pipeline.
struct Beside : Harness {
  Beside(const CudaPeer& peer, const std::string& element, const std::string& from,
         const std::string& to)
      : Harness(element, "", to) {
    peer.join(*this);
    set_caps(from);
  }
};

std::string traffic_of(GstElement* element) {
  std::string traffic;
  for (const char* field : {"imports", "exports", "uploads", "downloads", "host-copies"}) {
    if (const uint64_t count = count_of(element, field); count > 0)
      traffic += (traffic.empty() ? "" : " ") + (field + ("=" + std::to_string(count)));
  }
  return traffic;
}

testing::AssertionResult is_blurred(const BufferPtr& result, const Image& input) {
  if (!result) return testing::AssertionFailure() << "no frame came out";
  return is_within(Limit::filtered, Image::from_buffer(result.get(), input.info),
                   exact_blur(input, {}));
}

bool names_cuda(const CapsPtr& caps) {
  return std::string(StringPtr(gst_caps_to_string(caps.get())).get()).find("CUDA") !=
         std::string::npos;
}

bool offers_cuda_to_a_decoder(const Harness& harness) {
  const CapsPtr decoders(gst_caps_from_string("video/x-raw(memory:CUDAMemory); video/x-raw"));
  return names_cuda(CapsPtr(gst_pad_peer_query_caps(harness.get()->srcpad, decoders.get())));
}

// Every result is held to the end, and the pool refills each input as soon as it has it back.
void expect_blurs(const Harness& blur, GstBufferPool* pool, unsigned frames) {
  std::vector<BufferPtr> results;
  for (unsigned seed = 0; seed < frames; ++seed) {
    const Image input = Image::noise(kHost, seed);
    results.push_back(
        blur.push_and_pull(pool != nullptr ? frame_from(pool, input) : blur.pooled(input)));
  }
  for (unsigned seed = 0; seed < frames; ++seed)
    EXPECT_TRUE(is_blurred(results[seed], Image::noise(kHost, seed)))
        << seed << blur.message(GST_MESSAGE_ERROR);
}

TEST(Cuda, FramesGoInAndOutWithoutTheHost) {
  with_peer([](const CudaPeer& peer) {
    const Beside both(peer, "clblur", kCuda, kCuda);
    expect_blurs(both, peer.offered_pool(both).get(), 10);
    EXPECT_EQ(traffic_of(both.element()), "imports=10 exports=10");
    const Beside in(peer, "clblur", kCuda, kHost);
    expect_blurs(in, peer.offered_pool(in).get(), 10);
    EXPECT_EQ(traffic_of(in.element()), "imports=10 downloads=10");
    const Beside out(peer, "clblur", kHost, kCuda);
    expect_blurs(out, nullptr, 10);
    EXPECT_EQ(traffic_of(out.element()), "exports=10 uploads=10");
  });
}

TEST(Cuda, ClredactFindsAndCoversWithNoFrameOnTheHost) {
  with_peer([](const CudaPeer& peer) {
    const Area face{16, 8, 20, 16};
    const auto detect = +[](GstElement* element, GstSample* sample, const Area* box) -> gboolean {
      const Image seen =
          Image::from_buffer(gst_sample_get_buffer(sample), info_for(gst_sample_get_caps(sample)));
      EXPECT_EQ(seen.components[0].at(box->x + 4, box->y + 4), 255);
      EXPECT_LT(seen.components[0].at(box->x + 4, box->y + 24), 100);
      g_signal_emit_by_name(element, "add-box", "face", 1.0 * box->x, 1.0 * box->y,
                            1.0 * box->width, 1.0 * box->height, 1.0);
      return TRUE;
    };
    for (const char* scan : {"interlace-mode=progressive", "interlace-mode=interleaved"}) {
      const std::string host = raw_caps("NV12", 64, 48, scan);
      const Harness redact("clredact method=fill margin=0 lead=0 detect-size=64", "", in_cuda(host),
                           [&](GstElement* made) {
                             g_signal_connect(made, "detect", G_CALLBACK(detect),
                                              const_cast<Area*>(&face));
                           });
      peer.join(redact);
      redact.set_caps(in_cuda(host));
      const Image input(host, [&](int c, int x, int y) {
        return c > 0 ? 128 : face.holds(x, y) ? 235 : 60;
      });
      gst_harness_push(redact.get(), frame_from(peer.offered_pool(redact).get(), input).release());
      gst_harness_push_event(redact.get(), gst_event_new_eos());
      const BufferPtr result(gst_harness_pull(redact.get()));
      ASSERT_TRUE(result) << redact.message(GST_MESSAGE_ERROR);
      EXPECT_TRUE(is_within(Limit::exact, Image::from_buffer(result.get(), input.info),
                            pasted(input, exact_fill(input.info, 0xff000000), face)));
      EXPECT_EQ(traffic_of(redact.element()), "imports=1 exports=1");
    }
  });
}

TEST(Cuda, FieldsAndOverlaysNeedNoFrameOnTheHost) {
  with_peer([](const CudaPeer& peer) {
    const std::string woven = raw_caps("NV12", 64, 48, "interlace-mode=interleaved");
    const std::string whole = raw_caps("NV12", 64, 48);
    const Beside fields(peer, "cldeinterlace fields=bottom method=linear", in_cuda(woven),
                        in_cuda(whole));
    const Beside text(peer, "cloverlaycompositor", in_cuda(whole), in_cuda(whole));
    const Image input = Image::noise(woven);
    const ObjectPtr<GstBufferPool> pool = peer.offered_pool(fields);
    fields.push_and_pull(frame_from(pool.get(), input));
    const BufferPtr made = fields.push_and_pull(frame_from(pool.get(), Image::noise(woven, 2)));
    ASSERT_TRUE(made) << fields.message(GST_MESSAGE_ERROR);
    EXPECT_EQ(text.push_and_pull(BufferPtr(gst_buffer_ref(made.get()))), made);
    const Laid laid{Image::noise(raw_caps("BGRA", 9, 9)), {5, 5, 9, 9}};
    EXPECT_TRUE(is_within(Limit::coarse,
                          text.process(with_overlays(BufferPtr(gst_buffer_copy(made.get())),
                                                     {overlay_of(laid.image, laid.area).get()})),
                          exact_mix(exact_deinterlace(std::array{ShownField{&input, 1}}, 0,
                                                      "linear", info_for(whole)),
                                    {laid})));
    EXPECT_EQ(traffic_of(fields.element()), "imports=2 exports=1");
    EXPECT_EQ(count_of(text.element(), "downloads"), 0);
  });
}

TEST(Cuda, TensorsAreDenseAndNeverTouchTheHost) {
  with_peer([](const CudaPeer& peer) {
    const TensorForm form{35, 23, "nchw", "float16"};
    const Beside tensor(peer, form.element() + " batch=2", kCuda,
                        "other/tensors(memory:CUDAMemory)");
    const auto pool = peer.offered_pool(tensor);
    EXPECT_FALSE(tensor.push_and_pull(frame_from(pool.get(), Image::noise(kHost, 0))));
    const BufferPtr batch = tensor.push_and_pull(frame_from(pool.get(), Image::noise(kHost, 1)));
    ASSERT_TRUE(batch) << tensor.message(GST_MESSAGE_ERROR);
    EXPECT_EQ(traffic_of(tensor.element()), "imports=2 exports=1");
    for (const int slot : {0, 1})
      EXPECT_TRUE(form.holds(bytes_of(batch.get()), slot,
                             exact_scale(Image::noise(kHost, slot), form.picture())));
  });
}

TEST(Cuda, MemoryFromAnotherPoolIsCopiedOnTheDevice) {
  with_peer([](const CudaPeer& peer) {
    const Beside blur(peer, "clblur", kCuda, kHost);
    expect_blurs(blur, peer.own_pool(kCuda).get(), 10);
    EXPECT_EQ(traffic_of(blur.element()), "imports=10 downloads=10");
  });
}

TEST(Cuda, FormatsAndSizesChangeInMidStreamAndAfterASeek) {
  with_peer([](const CudaPeer& peer) {
    const Beside scale(peer, "clscale add-borders=false", kCuda, in_cuda(raw_caps("NV12", 48, 30)));
    for (const std::string& caps : {raw_caps("I420", 131, 77), raw_caps("P010_10LE", 64, 64),
                                    raw_caps("RGBA", 33, 9), kHost}) {
      scale.set_caps(in_cuda(caps));
      const Image input = Image::noise(caps);
      for (const auto& pool : {peer.offered_pool(scale), peer.own_pool(in_cuda(caps))}) {
        const Image result = scale.process(frame_from(pool.get(), input));
        EXPECT_TRUE(is_within(Limit::coarse, result, exact_scale(input, result.info))) << caps;
        scale.flush();
      }
    }
    EXPECT_EQ(traffic_of(scale.element()), "imports=8 exports=8");
  });
}

TEST(Cuda, AFrameThatNeedsNothingStillChangesSides) {
  with_peer([](const CudaPeer& peer) {
    const Image input = Image::noise(kHost);
    const BufferPtr frame = frame_from(peer.own_pool(kCuda).get(), input);
    const auto again = [&] { return BufferPtr(gst_buffer_ref(frame.get())); };
    const auto is_cuda = [](const BufferPtr& buffer) {
      return gst_is_cuda_memory(gst_buffer_peek_memory(buffer.get(), 0)) != FALSE;
    };
    EXPECT_EQ(Beside(peer, "clblur sigma=0", kCuda, kCuda).push_and_pull(again()), frame);
    EXPECT_NE(Beside(peer, "clblur roi=face", kCuda, kCuda).push_and_pull(again()), frame);
    EXPECT_FALSE(is_cuda(Beside(peer, "clblur sigma=0", kCuda, "").push_and_pull(again())));
    EXPECT_THAT(Beside(peer, "clupload", kCuda, "").message(GST_MESSAGE_ERROR),
                HasSubstr("Put cudadownload"));
    EXPECT_EQ(Beside(peer, "clscale", kCuda, "").push_and_pull(again()), frame);
    for (const char* element : {"cldownload", "clblur roi=face"}) {
      const BufferPtr result = Beside(peer, element, kCuda, kHost).push_and_pull(again());
      EXPECT_FALSE(is_cuda(result));
      EXPECT_TRUE(is_within(Limit::exact, Image::from_buffer(result.get(), input.info), input));
    }
    EXPECT_TRUE(is_cuda(Beside(peer, "clscale", kHost, kCuda).push_and_pull(input.to_buffer())));
  });
}

TEST(Cuda, AFormatThatItCannotHoldIsConvertedAndOneThatWeCannotPassesThrough) {
  with_peer([](const CudaPeer& peer) {
    const Image input = Image::noise(raw_caps("NV16", 70, 46));
    const Beside scale(peer, "clscale", input.caps(), "video/x-raw(memory:CUDAMemory)");
    const Image result = scale.process(input);
    EXPECT_STREQ(result.info.finfo->name, "Y42B");
    EXPECT_TRUE(is_within(Limit::exact, result, exact_scale(input, result.info)));

    const Image packed = Image::noise(raw_caps("RGB10A2_LE", 16, 16));
    const BufferPtr frame = frame_from(peer.own_pool(in_cuda(packed.caps())).get(), packed);
    EXPECT_EQ(Beside(peer, "clscale", in_cuda(packed.caps()), "")
                  .push_and_pull(BufferPtr(gst_buffer_ref(frame.get()))),
              frame);
  });
}

TEST(Cuda, OneFrameFeedsTwoElementsAndResultsOutliveThem) {
  with_peer([](const CudaPeer& peer) {
    const Image input = Image::noise(kHost);
    std::vector<BufferPtr> results;
    {
      const Beside first(peer, "clblur", kCuda, kHost);
      const Beside second(peer, "clblur", kCuda, kCuda);
      const BufferPtr frame = frame_from(peer.offered_pool(first).get(), input);
      for (const Harness* each : {&first, &second})
        results.push_back(each->push_and_pull(BufferPtr(gst_buffer_ref(frame.get()))));
    }
    for (const BufferPtr& result : results) EXPECT_TRUE(is_blurred(result, input));
  });
}

TEST(Cuda, AConsumerGetsTheKindOfMemoryThatItProposed) {
  with_peer([](const CudaPeer& peer) {
    const auto pool = peer.own_pool(kCuda);
    const Beside blur(peer, "clblur", kCuda, kCuda);
    const OnAllocationQuery proposes(blur.element(), [&](GstQuery* query) {
      gst_query_add_allocation_pool(query, pool.get(), 0, 0, 0);
    });
    gst_harness_push_upstream_event(blur.get(), gst_event_new_reconfigure());
    expect_blurs(blur, pool.get(), 9);
    const BufferPtr result = blur.push_and_pull(frame_from(pool.get(), Image::noise(kHost)));
    EXPECT_EQ(gst_cuda_memory_get_alloc_method(
                  GST_CUDA_MEMORY_CAST(gst_buffer_peek_memory(result.get(), 0))),
              GST_CUDA_MEMORY_ALLOC_MALLOC);
    EXPECT_EQ(traffic_of(blur.element()), "imports=10 exports=10");
  });
}

TEST(Cuda, AFrameIsNotWrittenAgainWhileItsReaderIsStillAtIt) {
  with_peer([](const CudaPeer& peer) {
    const auto pool = peer.own_pool(kCuda);
    // Behind a tee, the reader proposes nothing.
    for (GstBufferPool* proposal : {pool.get(), static_cast<GstBufferPool*>(nullptr)}) {
      const Beside blur(peer, "clblur", kHost, kCuda);
      const OnAllocationQuery proposes(blur.element(), [&](GstQuery* query) {
        if (proposal != nullptr) gst_query_add_allocation_pool(query, proposal, 0, 0, 0);
      });
      gst_harness_push_upstream_event(blur.get(), gst_event_new_reconfigure());
      const Image input = Image::noise(kHost);
      const BufferPtr copy = frame_from(pool.get(), input);
      peer.start_copy(blur.push_and_pull(input.to_buffer()).get(), copy.get());
      const BufferPtr next = blur.push_and_pull(Image::noise(kHost, 2).to_buffer());
      EXPECT_TRUE(is_blurred(copy, input));
    }
  });
}

TEST(Cuda, AFailedImportFallsBackToCopies) {
  with_peer([](const CudaPeer& peer) {
    const Beside blur(peer, "clblur", kCuda, kCuda);
    test_layer().inject({.only = "WithProperties", .failing_call = 1, .lasting = true});
    expect_blurs(blur, peer.offered_pool(blur).get(), 3);
    EXPECT_EQ(traffic_of(blur.element()), "uploads=3 downloads=3 host-copies=3");
  });
}

TEST(Cuda, AFailedKernelGivesAnErrorAndNoFrame) {
  with_peer([](const CudaPeer& peer) {
    for (const int kernel : {1, 2, 3}) {
      const Beside blur(peer, "clblur sigma=40", kCuda, kCuda);
      test_layer().inject({.only = "Kernel", .failing_command = kernel});
      EXPECT_FALSE(
          blur.push_and_pull(frame_from(peer.offered_pool(blur).get(), Image::noise(kHost))));
      EXPECT_THAT(blur.message(GST_MESSAGE_ERROR), HasSubstr("device failed"));
    }
  });
}

TEST(Cuda, DescriptorsAndImportsAreMadeOnceAndDoNotLeak) {
  with_peer([](const CudaPeer& peer) {
    const auto run = [&](const layer::Faults& faults) {
      test_layer().inject(faults);
      const Beside blur(peer, "clblur", kCuda, kCuda);
      for (const auto& pool : {peer.offered_pool(blur), peer.own_pool(kCuda)}) {
        for (int frame = 0; frame < 8; ++frame)
          blur.process(frame_from(pool.get(), Image::noise(kHost)));
        gst_buffer_pool_set_active(pool.get(), FALSE);
      }
    };
    const auto held = [] {
      layer::Tally tally{{"OpenCL memory", test_layer().references()["memory"]}};
      for (const auto& descriptor : std::filesystem::directory_iterator("/proc/self/fd")) {
        const std::string target = std::filesystem::read_symlink(descriptor);
        ++tally[target.substr(0, target.find('['))];
      }
      return tally;
    };
    run({});
    EXPECT_EQ(calls_starting_with("clCreateBufferWithProperties"), 3) << "in, out and a copy";
    const auto before = held();
    run({});
    run({.only = "WithProperties", .failing_call = 1, .lasting = true});
    EXPECT_EQ(held(), before);
  });
}

TEST(Cuda, IsPreferredOnlyIfTheDeviceSharesIt) {
  const auto chooses_cuda = [](const CudaPeer& peer) {
    const Beside blur(peer, "clblur", kHost, "video/x-raw; video/x-raw(memory:CUDAMemory)");
    return std::pair(offers_cuda_to_a_decoder(blur), names_cuda(blur.output_caps()));
  };
  with_peer([&](const CudaPeer& peer) { EXPECT_EQ(chooses_cuda(peer), std::pair(true, true)); });
  with_peer(
      [&](const CudaPeer& peer) {
        EXPECT_EQ(chooses_cuda(peer), std::pair(false, false));
        const Beside forced(peer, "clblur", kCuda, kCuda);
        expect_blurs(forced, peer.offered_pool(forced).get(), 2);
        EXPECT_EQ(traffic_of(forced.element()), "host-copies=2");
      },
      posing_as("cpu"));
}

TEST(Cuda, IsNeverLoadedByAPipelineThatHasNone) {
  in_own_process(posing_as("discrete,external"), [] {
    const Pipeline pipeline(
        "videotestsrc num-buffers=2 ! clscale ! clblur name=blur ! clblur ! cldownload ! fakesink");
    EXPECT_EQ(pipeline.run(), "");
    EXPECT_EQ(count_of(pipeline["blur"], "exports"), 0);
    EXPECT_EQ(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), nullptr);
  });
}

TEST(Cuda, IsStartedByTheCapsAlone) {
  in_own_process(with_cuda(), [] {
    const Harness blur("clblur", kHost, kCuda);
    expect_blurs(blur, nullptr, 2);
    EXPECT_EQ(count_of(blur.element(), "exports"), 2);
  });
}

// On NVIDIA's driver the first reader has always ended by the time that the second may ask.
TEST(MockedCuda, TwoReadersOfAFrameTakeTurnsToAcquireIt) {
  with_peer([](const CudaPeer& peer) {
    const Beside first(peer, "clblur", kCuda, kHost);
    const Beside second(peer, "clblur", kCuda, kHost);
    const Image input = Image::noise(kHost);
    const auto pool = peer.offered_pool(first);
    const BufferPtr frame = frame_from(pool.get(), input);
    const auto again = [&] { return BufferPtr(gst_buffer_ref(frame.get())); };
    for (const Harness* each : {&first, &second}) each->process(again());
    test_layer().inject({.only = "Kernel", .shortest_delay = 1s, .longest_delay = 1s});
    const long barriers = calls_starting_with("clEnqueueBarrier");
    const long launches = calls_starting_with("clEnqueueNDRangeKernel");
    // An element may keep its caller until a CUDA frame has been read.
    auto earlier = std::async(std::launch::async, [&] { return first.push_and_pull(again()); });
    while (calls_starting_with("clEnqueueNDRangeKernel") == launches)
      std::this_thread::sleep_for(1ms);
    EXPECT_TRUE(is_blurred(second.push_and_pull(again()), input));
    EXPECT_EQ(calls_starting_with("clEnqueueBarrier"), barriers + 1);
    EXPECT_TRUE(is_blurred(earlier.get(), input));
  });
}

TEST(MockedCuda, ChoosesTheDeviceUnlessThePropertyDoes) {
  Environment two_gpus = posing_as("discrete,external");
  two_gpus["POCL_DEVICES"] = "pthread basic";
  in_own_process(two_gpus, [] {
    std::set<std::string> devices;
    std::multiset<std::string> traffic;
    for (const unsigned gpu : {0, 1}) {
      const CudaPeer peer(gpu);
      for (const char* element : {"clblur", "clblur device=0"}) {
        const Beside blur(peer, element, kCuda, kCuda);
        expect_blurs(blur, peer.offered_pool(blur).get(), 1);
        devices.insert(text_of(blur.element(), "device"));
        traffic.insert(traffic_of(blur.element()));
        EXPECT_EQ(offers_cuda_to_a_decoder(blur), count_of(blur.element(), "imports") > 0);
      }
    }
    EXPECT_EQ(devices.size(), 2);
    EXPECT_EQ(traffic.count("imports=1 exports=1"), 3);
    EXPECT_EQ(traffic.count("uploads=1 downloads=1 host-copies=1"), 1);
  });
}

TEST(AbsentCuda, IsAnErrorThatNamesTheDriver) {
  EXPECT_THAT(
      Pipeline("videotestsrc num-buffers=3 ! clblur ! video/x-raw(memory:CUDAMemory) ! fakesink")
          .run(),
      HasSubstr("Install NVIDIA's driver"));
}

}  // namespace
}  // namespace clvideo::test
