// clyunet, the face detector inside clredact. It is a plugin of its own, so that the filters load
// without OpenCV.
#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

#include <filesystem>
#include <utility>

#include "base/text.hpp"
#include "elements/yunet/network.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {
namespace {

// It is low, because a missed face costs more than a covered lamp.
constexpr double kLeastScore = 0.4;
constexpr const char* kModelName = "clvideo/yunet.onnx";

struct GstClYuNet {
  GstBaseTransform parent;
  gchar* model;  // under the object's lock
  YuNet* network;
  GstVideoInfo info;
};
struct GstClYuNetClass {
  GstBaseTransformClass parent;
};
G_DEFINE_TYPE(GstClYuNet, gst_cl_yunet, GST_TYPE_BASE_TRANSFORM)

GstClYuNet& own(gpointer element) {
  return *static_cast<GstClYuNet*>(element);
}

std::string users_model() {
  return std::filesystem::path(g_get_user_data_dir()) / kModelName;
}

// Empty if there is none.
std::string installed_model() {
  std::vector<std::string> places{users_model()};
  for (const gchar* const* folder = g_get_system_data_dirs(); *folder != nullptr; ++folder)
    places.push_back(std::filesystem::path(*folder) / kModelName);
  const auto found = std::ranges::find_if(places, [](const std::string& place) {
    return g_file_test(place.c_str(), G_FILE_TEST_EXISTS) != FALSE;
  });
  return found != places.end() ? *found : "";
}

void fail_to_load(gpointer element, GstResourceError code, const std::string& cause,
                  const char* detail) {
  const std::string message = text(
      cause,
      " Get onnx/yunet_n_640_640.onnx from https://github.com/ShiqiYu/libfacedetection.train at "
      "commit 0047ac24. Its SHA-256 is "
      "25a606a145a5b6d7271ae138fbd00eba91dad8b83222ae3f2c7ecd0f4a7b0e31. Save it as ",
      users_model(), ", or give its path as model.");
  gst_element_message_full(GST_ELEMENT(element), GST_MESSAGE_ERROR, GST_RESOURCE_ERROR, code,
                           g_utf8_make_valid(message.c_str(), -1), g_utf8_make_valid(detail, -1),
                           __FILE__, GST_FUNCTION, __LINE__);
}

gboolean start(GstBaseTransform* element) {
  g_autofree gchar* named = nullptr;
  g_object_get(element, "model", &named, nullptr);
  std::string path;
  try {
    path = named != nullptr && *named != '\0' ? named : installed_model();
    if (g_file_test(path.c_str(), G_FILE_TEST_IS_REGULAR) != FALSE) {
      own(element).network = new YuNet(path);
      return TRUE;
    }
    fail_to_load(element, GST_RESOURCE_ERROR_NOT_FOUND,
                 path.empty() ? "The face detector has no model."
                              : text("The face detector's model \"", path, "\" is not a file."),
                 "");
  } catch (const std::exception& error) {
    fail_to_load(element, GST_RESOURCE_ERROR_READ,
                 text('"', path, "\" cannot be read as a YuNet model."), error.what());
  }
  return FALSE;
}

void attach(GstBuffer* buffer, const Face& face) {
  // A corner outside the picture is stored as a wrapped negative number, as other detectors do.
  const Rect area = face.box.pixels();
  gst_video_region_of_interest_meta_add_param(
      gst_buffer_add_video_region_of_interest_meta(buffer, "face", area.x.begin, area.y.begin,
                                                   area.x.size(), area.y.size()),
      gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, face.score, nullptr));
}

GstFlowReturn detect(GstBaseTransform* element, GstBuffer* buffer) {
  GstVideoFrame frame;
  const auto flags = static_cast<GstMapFlags>(GST_MAP_READ | +GST_VIDEO_FRAME_MAP_FLAG_NO_REF);
  if (gst_video_frame_map(&frame, &own(element).info, buffer, flags) == FALSE) {
    GST_ELEMENT_ERROR(element, STREAM, FORMAT,
                      ("A frame cannot be read. Look for an error from the element that made it."),
                      (nullptr));
    return GST_FLOW_ERROR;
  }
  GstFlowReturn flow = GST_FLOW_OK;
  try {
    const RgbPicture picture{static_cast<const uint8_t*>(frame.data[0]),
                             {frame.info.width, frame.info.height},
                             frame.info.stride[0]};
    for (const Face& face : own(element).network->faces_in(picture, kLeastScore))
      attach(buffer, face);
  } catch (const std::exception& error) {
    GST_ELEMENT_ERROR(element, LIBRARY, FAILED,
                      ("The face detector has failed. If memory is short, lower detect-size."),
                      ("%s", error.what()));
    flow = GST_FLOW_ERROR;
  }
  gst_video_frame_unmap(&frame);
  return flow;
}

void gst_cl_yunet_class_init(GstClYuNetClass* klass) {
  GObjectClass* object_class = G_OBJECT_CLASS(klass);
  object_class->set_property = [](GObject* element, guint, const GValue* value, GParamSpec*) {
    GST_OBJECT_LOCK(element);
    g_free(std::exchange(own(element).model, g_value_dup_string(value)));
    GST_OBJECT_UNLOCK(element);
  };
  object_class->get_property = [](GObject* element, guint, GValue* value, GParamSpec*) {
    GST_OBJECT_LOCK(element);
    g_value_set_string(value, own(element).model);
    GST_OBJECT_UNLOCK(element);
  };
  object_class->finalize = [](GObject* element) {
    g_free(own(element).model);
    G_OBJECT_CLASS(gst_cl_yunet_parent_class)->finalize(element);
  };
  g_object_class_install_property(
      object_class, 1,
      g_param_spec_string("model", "Model", "As clredact's", nullptr,
                          static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS)));

  GstElementClass* element_class = GST_ELEMENT_CLASS(klass);
  gst_element_class_set_static_metadata(element_class, "YuNet face detector",
                                        "Filter/Analyzer/Video", "Finds faces for clredact",
                                        "The clvideo project");
  const CapsPtr caps(gst_caps_from_string(GST_VIDEO_CAPS_MAKE("RGB")));
  for (const auto& [name, direction] : {std::pair("sink", GST_PAD_SINK), {"src", GST_PAD_SRC}}) {
    gst_element_class_add_pad_template(
        element_class, gst_pad_template_new(name, direction, GST_PAD_ALWAYS, caps.get()));
  }

  GstBaseTransformClass& base = klass->parent;
  base.start = start;
  base.stop = [](GstBaseTransform* element) -> gboolean {
    delete std::exchange(own(element).network, nullptr);
    return TRUE;
  };
  base.set_caps = [](GstBaseTransform* element, GstCaps* input, GstCaps*) {
    return gst_video_info_from_caps(&own(element).info, input);
  };
  base.transform_ip = detect;
}

void gst_cl_yunet_init(GstClYuNet* /*self*/) {}

gboolean register_yunet(GstPlugin* plugin) {
  return gst_element_register(plugin, "clyunet", GST_RANK_NONE, gst_cl_yunet_get_type());
}

}  // namespace
}  // namespace clvideo

#pragma GCC visibility push(default)
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, clvideoyunet,
                  "The face detector of clredact", clvideo::register_yunet, VERSION, "LGPL",
                  PACKAGE, "Unknown package origin")
#pragma GCC visibility pop
