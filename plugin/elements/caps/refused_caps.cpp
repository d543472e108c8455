#include "elements/caps/refused_caps.hpp"

#include "base/text.hpp"
#include "elements/caps/caps_features.hpp"
#include "memory/formats/video_formats.hpp"

namespace clvideo {
namespace {

constexpr auto kCures = std::to_array<std::pair<std::string_view, const char*>>(
    {{"video/x-bayer", "bayer2rgb"},
     {"memory:GLMemory", "gldownload"},
     {"memory:CUDAMemory", "cudadownload"},
     {"memory:VulkanImage", "vulkandownload"},
     {"memory:VAMemory", "vapostproc"},
     {"memory:VASurface", "vaapipostproc"},
     {"memory:NVMM", "nvvidconv"},
     {"memory:DMABuf", "vapostproc, or glupload ! glcolorconvert ! gldownload,"}});

constexpr const char* kInterlaced = "video/x-raw(ANY),interlace-mode={interleaved,mixed,alternate}";

bool needs_deinterlacing(const GstCaps* caps, GstPad* source) {
  const CapsPtr interlaced(gst_caps_from_string(kInterlaced));
  const CapsPtr wanted(gst_pad_peer_query_caps(source, nullptr));
  return gst_caps_is_subset(caps, interlaced.get()) != FALSE &&
         gst_caps_is_empty(wanted.get()) == FALSE &&
         gst_caps_can_intersect(wanted.get(), interlaced.get()) == FALSE;
}

}  // namespace

CapsPtr formats_lacking_from(GstPad* source) {
  std::vector<GstVideoFormat> formats = supported_formats();
  std::erase_if(formats, is_native);
  CapsPtr repacked(gst_video_make_raw_caps(formats.data(), formats.size()));
  const CapsPtr given(gst_pad_get_pad_template_caps(source));
  return gst_caps_can_intersect(repacked.get(), given.get()) != FALSE
             ? CapsPtr(gst_caps_new_empty())
             : std::move(repacked);
}

CapsPtr curable_caps(GstPad* source, bool with_interlaced) {
  CapsPtr caps = formats_lacking_from(source);
  const auto add = [&](const std::string& more) {
    gst_caps_append(caps.get(), gst_caps_from_string(more.c_str()));
  };
  for (const auto& [kind, cure] : kCures)
    add(kind.starts_with("memory:") ? text("video/x-raw(", kind, ")") : text(kind));
  if (with_interlaced) add(kInterlaced);
  return caps;
}

std::optional<Error> advice_on_refused(const GstCaps* caps, GstPad* source) {
  const GstCapsFeatures* features = gst_caps_get_features(caps, 0);
  std::string kind = gst_structure_get_name(gst_caps_get_structure(caps, 0));
  const char* cure = "a decoder, such as decodebin,";
  if (kind == "video/x-raw") {
    if (is_handled(features) && needs_deinterlacing(caps, source)) {
      return Error(Failure::unsupported,
                   "The video is interlaced, and what follows takes only progressive video. Put "
                   "cldeinterlace in front of this element.");
    }
    if (gst_caps_can_intersect(caps, formats_lacking_from(source).get()) != FALSE) {
      return Error(
          Failure::unsupported,
          text("Frames of ", gst_structure_get_string(gst_caps_get_structure(caps, 0), "format"),
               " cannot be kept on the device. Put videoconvert in front of this element."));
    }
    if (is_handled(features) && !memory_kind_of(features)->is_external()) return std::nullopt;
    kind = split(StringPtr(gst_caps_features_to_string(features)).get(), ',').front();
    cure = "an element that gives plain video/x-raw";
  }
  for (const auto& [known, its_cure] : kCures) {
    if (known == kind) cure = its_cure;
  }
  return Error(Failure::unsupported, text("Frames of ", kind, " cannot be filtered. Put ", cure,
                                          " in front of this element."));
}

}  // namespace clvideo
