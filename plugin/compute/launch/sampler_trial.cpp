#include "compute/launch/sampler_trial.hpp"

#include <cmath>
#include <random>

#include "compute/device/signal_handlers.hpp"
#include "compute/launch/compiler.hpp"
#include "compute/launch/kernel_sources.hpp"
#include "compute/queues/fence.hpp"

namespace clvideo {
namespace {

constexpr size_t kTrialSpots = 1024;
constexpr int kTrialRows = 2;
// Of the 1.5 codes allowed, rounding takes a half, and so does a fraction in 256ths.
constexpr double kLargestSamplerError = 0.51;

using Texel = std::array<cl_uchar, 4>;
using Spot = std::array<cl_float, 4>;  // coordinates on the way in, and a colour on the way out

// The fractions that plans ask for: 256ths along a row, or sixteenths both ways.
std::vector<Spot> trial_spots(int width, std::minstd_rand& random) {
  std::vector<Spot> spots(kTrialSpots);
  for (size_t i = 0; i < spots.size(); ++i) {
    const auto fraction = [&](unsigned steps) {
      return static_cast<float>(random() % steps) / static_cast<float>(steps);
    };
    const bool both_ways = i % 2 == 0;
    spots[i][0] =
        static_cast<float>(random() % (width - 1)) + 0.5F + fraction(both_ways ? 16 : 256);
    spots[i][1] = 0.5F + (both_ways ? fraction(16) : 0);
  }
  return spots;
}

double exact_blend(std::span<const Texel> texels, const Spot& spot, size_t channel) {
  const auto left = static_cast<size_t>(spot[0] - 0.5);
  const auto along_row = [&](size_t first) {
    return std::lerp(texels[first][channel], texels[first + 1][channel],
                     spot[0] - 0.5 - static_cast<double>(left));
  };
  return std::lerp(along_row(left), along_row(left + texels.size() / kTrialRows), spot[1] - 0.5);
}

}  // namespace

bool blends_finely(const DevicePtr& device) {
  const KeepSignalHandlers through_the_first_launch;
  // Far columns leave the fewest bits for a fraction.
  const int width = std::min(device->info().largest_image.width, 1 << 15);
  std::minstd_rand random;
  std::vector<Texel> texels(static_cast<size_t>(width) * kTrialRows);
  for (Texel& texel : texels) {
    for (cl_uchar& code : texel) code = random() % 2 == 0 ? random() % 2 * 255 : random() % 256;
  }
  std::vector<Spot> spots = trial_spots(width, random);
  std::vector<Spot> colours(spots.size());
  const size_t bytes = std::span(spots).size_bytes();

  const cl::Image2D image(device->context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                          {CL_RGBA, CL_UNORM_INT8}, width, kTrialRows, 0, texels.data());
  const cl::Buffer buffer(device->context(), CL_MEM_COPY_HOST_PTR, bytes, spots.data());
  cl::Kernel kernel(compile(*device, "probe", std::string(kernel_source("probe.cl")), "-w"),
                    "probe");
  kernel.setArg(0, image);
  kernel.setArg(1, buffer);
  run_now(device, [&](auto& queue, Fence& fence) {
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, {spots.size()}, {1}, nullptr,
                               fence.next_event());
    queue.enqueueReadBuffer(buffer, CL_FALSE, 0, bytes, colours.data(), nullptr,
                            fence.next_event());
  });

  for (size_t i = 0; i < spots.size(); ++i) {
    for (size_t channel = 0; channel < 4; ++channel) {
      const double error = 255.0 * colours[i][channel] - exact_blend(texels, spots[i], channel);
      if (!(std::abs(error) <= kLargestSamplerError)) return false;
    }
  }
  return true;
}

}  // namespace clvideo
