#include "elements/cldeinterlace/deinterlace_properties.hpp"

namespace clvideo {

std::vector<GParamSpec*> DeinterlaceProperties::specs() {
  const GType methods =
      register_enum("GstClvideoDeinterlaceMethod",
                    {{"bwdif", "Keeps what stands still, and filters what moves"},
                     {"yadif", "Keeps what stands still, and follows edges where it moves"},
                     {"linear", "The mean of the rows above and below"}});
  const GType fields = register_enum("GstClvideoDeinterlaceFields",
                                     {{"all", "A frame for each field, at twice the rate"},
                                      {"top", "A frame for each top field"},
                                      {"bottom", "A frame for each bottom field"}});
  const GType modes = register_enum("GstClvideoDeinterlaceMode",
                                    {{"auto", "What the caps and flags call interlaced"},
                                     {"interlaced", "Every frame"},
                                     {"disabled", "No frame"}});
  const GType orders = register_enum("GstClvideoFieldOrder", {{"auto", "As the caps and flags say"},
                                                              {"tff", "Top field first"},
                                                              {"bff", "Bottom field first"}});
  return {g_param_spec_enum("method", "Method", "How the missing rows are made", methods, 0, kLive),
          g_param_spec_enum("fields", "Fields", "Which fields become frames", fields, 0, kLive),
          g_param_spec_enum("mode", "Mode", "Which frames are deinterlaced", modes, 0, kLive),
          g_param_spec_enum("tff", "Field order", "Which field of a frame comes first", orders, 0,
                            kLive)};
}

std::unique_ptr<Settings> DeinterlaceProperties::read(const Properties::Reader& read) {
  auto settings = std::make_unique<DeinterlaceProperties>();
  settings->method = read.choice<Deinterlace::Method>("method");
  settings->fields = read.choice<KeptFields>("fields");
  settings->mode = read.choice<DeinterlaceMode>("mode");
  settings->first = read.choice<FirstField>("tff");
  return settings;
}

}  // namespace clvideo
