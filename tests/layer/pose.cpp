#include "pose.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

namespace clvideo::layer {
namespace {

Pose parse_pose(const std::string& words) {
  const std::map<std::string, bool Pose::*> traits{{"discrete", &Pose::discrete},
                                                   {"integrated", &Pose::integrated},
                                                   {"cpu", &Pose::cpu},
                                                   {"opencl12", &Pose::opencl12},
                                                   {"no-svm", &Pose::no_svm},
                                                   {"no-images", &Pose::no_images},
                                                   {"external", &Pose::external},
                                                   {"few-formats", &Pose::few_formats},
                                                   {"little-memory", &Pose::little_memory},
                                                   {"read-only-formats", &Pose::read_only_formats},
                                                   {"small-groups", &Pose::small_groups},
                                                   {"tiny-groups", &Pose::tiny_groups},
                                                   {"embedded", &Pose::embedded},
                                                   {"coarse-sampler", &Pose::coarse_sampler},
                                                   {"copies-host", &Pose::copies_host},
                                                   {"unpinnable", &Pose::unpinnable},
                                                   {"nvidia", &Pose::nvidia},
                                                   {"intel", &Pose::intel},
                                                   {"amd-card", &Pose::amd_card},
                                                   {"amd-apu", &Pose::amd_apu}};
  Pose pose;
  std::istringstream stream(words);
  for (std::string word; std::getline(stream, word, ',');) {
    if (!traits.contains(word)) abort_for(("unknown word in CLVIDEO_LAYER_POSE: " + word).c_str());
    pose.*traits.at(word) = true;
  }
  pose.nvidia = pose.nvidia || pose.external;
  return pose;
}

struct Cast {
  Cast() {
    const char* typed = std::getenv("CLVIDEO_LAYER_POSE");
    std::istringstream stream(typed != nullptr ? typed : "");
    for (std::string words; std::getline(stream, words, ';');) poses.push_back(parse_pose(words));
    if (poses.empty()) poses.emplace_back();
  }

  std::vector<Pose> poses;
  std::mutex mutex;
  std::map<cl_device_id, size_t> positions;
};

}  // namespace

size_t position_of(cl_device_id device) {
  auto& cast = immortal<Cast>();
  const std::lock_guard lock(cast.mutex);
  return cast.positions.try_emplace(device, cast.positions.size()).first->second;
}

const Pose& pose_of(cl_device_id device) {
  const std::vector<Pose>& poses = immortal<Cast>().poses;
  return poses[std::min(position_of(device), poses.size() - 1)];
}

const Pose& pose_of(const cl_icd_dispatch& driver, cl_context context) {
  std::array<cl_device_id, 16> devices{};
  driver.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices.data(), nullptr);
  return pose_of(devices.front());
}

const Pose& pose_of(const cl_icd_dispatch& driver, cl_command_queue queue) {
  cl_device_id device = nullptr;
  driver.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
  return pose_of(device);
}

bool any_pose_has(bool Pose::*trait) {
  return std::ranges::any_of(immortal<Cast>().poses, trait);
}

}  // namespace clvideo::layer
