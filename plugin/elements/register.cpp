// The elements by name. clupload and cldownload are the base class, all but their caps.
#include "elements/clcompositor/element.hpp"
#include "elements/clredact/element.hpp"
#include "elements/clregions/element.hpp"
#include "elements/cltensor/element.hpp"
#include "elements/transform/element_type.hpp"

namespace clvideo {
namespace {

class Upload final : public Transform {
 public:
  using Transform::Transform;

 private:
  bool always_uploads() const override { return true; }
};

GType upload_type() {
  static const ElementDescription description{
      .type_name = "GstClUpload",
      .long_name = "OpenCL uploader",
      .classification = "Filter/Video/Uploader",
      .description = "Puts frames on an OpenCL device, once, for any number of elements",
      .input = Memories::own,
      .output = Memories::uploaded,
      .make = make_state<Upload>};
  static const GType type = register_element_type(description);
  return type;
}

GType download_type() {
  static const ElementDescription description{
      .type_name = "GstClDownload",
      .long_name = "OpenCL downloader",
      .classification = "Filter/Video/Downloader",
      .description = "Brings frames from an OpenCL device to system memory",
      .output = Memories::host,
      .make = make_state<Transform>};
  static const GType type = register_element_type(description);
  return type;
}

}  // namespace
}  // namespace clvideo

gboolean gst_clvideo_register_elements(GstPlugin* plugin) {
  using namespace clvideo;
  debug_category();
  const std::initializer_list<std::pair<const char*, GType>> elements{
      {"clscale", scale_type()},
      {"clblur", blur_type()},
      {"clredact", redact_type()},
      {"clregions", regions_type()},
      {"clupload", upload_type()},
      {"cldownload", download_type()},
      {"cldeinterlace", deinterlace_type()},
      {"cltensor", tensor_type()},
      {"clcompositor", compositor_type()},
      {"cloverlaycompositor", overlay_compositor_type()}};
  return static_cast<gboolean>(std::ranges::all_of(elements, [&](const auto& element) {
    return gst_element_register(plugin, element.first, GST_RANK_NONE, element.second) != FALSE;
  }));
}
