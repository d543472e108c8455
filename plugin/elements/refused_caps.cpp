#include "elements/refused_caps.hpp"

#include <map>

#include "elements/caps_features.hpp"
#include "plan/text.hpp"

namespace clvideo {

std::optional<Error> advice_on_refused(const GstCaps* caps) {
  static const std::map<std::string_view, const char*> cures{
      {"video/x-bayer", "bayer2rgb"},
      {"memory:GLMemory", "gldownload"},
      {"memory:CUDAMemory", "cudadownload"},
      {"memory:VulkanImage", "vulkandownload"},
      {"memory:VAMemory", "vapostproc"},
      {"memory:VASurface", "vaapipostproc"},
      {"memory:NVMM", "nvvidconv"},
      {"memory:DMABuf", "vapostproc, or glupload ! glcolorconvert ! gldownload,"}};
  const GstCapsFeatures* features = gst_caps_get_features(caps, 0);
  std::string kind = gst_structure_get_name(gst_caps_get_structure(caps, 0));
  const char* cure = "a decoder, such as decodebin,";
  if (kind == "video/x-raw") {
    if (is_handled(features) && !memory_kind_of(features)->is_external) return std::nullopt;
    kind = split(StringPtr(gst_caps_features_to_string(features)).get(), ',').front();
    cure = "an element that gives plain video/x-raw";
  }
  if (const auto known = cures.find(kind); known != cures.end()) cure = known->second;
  return Error(Failure::unsupported, text("Frames of ", kind, " cannot be filtered. Put ", cure,
                                          " in front of this element."));
}

}  // namespace clvideo
