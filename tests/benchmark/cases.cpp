#include "benchmark/cases.hpp"

#include <gst/video/video.h>

#include <regex>

namespace clvideo::bench {
namespace {

Video hd(const char* format) {
  return {format, 1920, 1080};
}

Video uhd(const char* format) {
  return {format, 3840, 2160};
}

std::string through_gl(const Video& input, const std::string& filter) {
  const std::string convert = input.format == "RGBA" ? "" : "glcolorconvert ! ";
  return "glupload ! " + convert + filter + " ! " + convert + "gldownload";
}

Case scale(const std::string& name, const Video& input, const Video& output, bool lanczos = false) {
  const bool converts = input.format != output.format;
  const std::string cpu = std::string(converts ? "videoconvertscale" : "videoscale") +
                          (lanczos ? " method=lanczos envelope=3" : " method=bilinear2");
  const std::string cuda = converts ? "cudaconvertscale" : "cudascale";
  Case made{name, input, output, lanczos ? "clscale @ method=lanczos envelope=3" : "clscale @"};
  made.peers = {{"videoscale-1", cpu + " n-threads=1"}, {"videoscale-all", cpu + " n-threads=0"}};
  if (!lanczos) {
    made.peers.push_back({"videoscale-2tap-all", cpu + " method=bilinear n-threads=0"});
  }
  if (!lanczos && input.format != "v210" && input.format != "RGB16") {
    made.peers.push_back({"cuda", "cudaupload ! " + cuda + " ! cudadownload"});
    made.peers.push_back({"gl", through_gl(input, "glcolorscale")});
  }
  return made;
}

Case blur(const std::string& name, const Video& video, int sigma) {
  const std::string setting = " sigma=" + std::to_string(sigma);
  Case made{name + "-s" + std::to_string(sigma), video, video, "clblur @" + setting};
  // The GL blur has seven taps whatever is asked, and gaussianblur takes AYUV alone.
  if (sigma == 2) made.peers.push_back({"gl", through_gl(video, "gleffects_blur")});
  if (video.format == "AYUV" && sigma == 2)
    made.peers.push_back({"gaussianblur", "gaussianblur" + setting});
  return made;
}

// Each polygon is a pentagon that just fits in the rectangle of the other case.
std::string eight_zones(bool as_polygons) {
  std::string zones;
  for (int i = 0; i < 8; ++i) {
    const auto at = [&](int x, int y) {
      return std::to_string(60 + i % 4 * 470 + x) + ',' + std::to_string(100 + i / 4 * 500 + y);
    };
    zones += as_polygons ? "polygon:" + at(160, 0) + ',' + at(320, 90) + ',' + at(260, 240) + ',' +
                               at(60, 240) + ',' + at(0, 90)
                         : at(0, 0) + ",320,240";
    zones += ';';
  }
  return '"' + zones + '"';
}

void add_decoded(std::vector<Case>& cases, int streams, const std::string& sizes,
                 const Video& input, const Video& output) {
  const std::string name = "nvdec-" + std::to_string(streams) + "x" + sizes;
  const std::string through_cuda =
      "clscale ! video/x-raw(memory:CUDAMemory)," + output.fields() + " ! clblur sigma=6";
  cases.push_back({name,
                   input,
                   output,
                   "clscale @",
                   {{"auto-blurred", "clscale ! clblur sigma=6"},
                    {"auto-blurred-via-cuda", through_cuda},
                    {"cuda", "cudascale"}},
                   Source::decoder_to_cuda,
                   Motion::none,
                   streams});
  if (streams == 1) return;
  cases.push_back({name + "-host",
                   input,
                   output,
                   "clscale @",
                   {{"cuda", "cudascale ! cudadownload"}},
                   Source::decoder_to_host,
                   Motion::none,
                   streams});
}

// A contender whose name ends in "cuda" takes and gives CUDA memory.
void add_resident(std::vector<Case>& cases, const std::string& name, const Video& input,
                  const Video& output) {
  cases.push_back({"resident-" + name,
                   input,
                   output,
                   "clscale @",
                   {{"auto-via-cuda", "clscale"}, {"cuda", "cudaconvertscale"}},
                   Source::resident});
}

void add_broadcast(std::vector<Case>& cases) {
  Video woven = hd("NV12");
  woven.is_interlaced = true;
  for (const std::string method : {"bwdif", "yadif", "linear"}) {
    Case& made = cases.emplace_back(
        Case{"deinterlace-" + method, woven, hd("NV12"), "cldeinterlace @ method=" + method});
    made.outputs = 2;
    if (method != "linear") made.peers.push_back({kFfmpeg, method + "=1:0"});
    if (method == "linear") made.peers.push_back({"deinterlace", "deinterlace method=linear"});
  }

  std::string tiles = " name=mix background=black";
  for (int i = 0; i < 16; ++i) {
    for (const auto& [name, value] :
         {std::pair("xpos", i % 4 * 960), {"ypos", i / 4 * 540}, {"width", 960}, {"height", 540}})
      tiles += " sink_" + std::to_string(i) + "::" + name + '=' + std::to_string(value);
  }
  const std::string cuda_tiles = std::regex_replace(tiles, std::regex(" background=black"), "");
  Case wall{"wall-16x1080", hd("NV12"), uhd("NV12"), "clcompositor @" + tiles};
  wall.inputs = 16;
  wall.peers = {{"compositor", "compositor" + tiles},
                {"cuda", "cudacompositor" + cuda_tiles + " ! cudadownload", "cudaupload ! "}};
  cases.push_back(wall);
  wall.name = "resident-" + wall.name;
  wall.source = Source::resident;
  wall.peers = {{"cuda", "cudacompositor" + cuda_tiles}};
  cases.push_back(wall);

  cases.push_back({"subtitles",
                   hd("NV12"),
                   hd("NV12"),
                   "cloverlaycompositor @",
                   {{"gl", through_gl(hd("NV12"), "gloverlaycompositor")}},
                   Source::pool,
                   Motion::subtitles});
  cases.push_back({"lut-4k",
                   uhd("NV12"),
                   uhd("NV12"),
                   "clscale @ lut=" + cube_file(),
                   {{kFfmpeg, "lut3d=" + cube_file() + ",format=yuv420p"}}});
}

// torch_peer.py is the peer of these.
void add_tensors(std::vector<Case>& cases) {
  const Video item{"RGB", 640, 640};
  cases.push_back({"tensor-batches", hd("NV12"), item, "cltensor @ type=float16 batch=8"});
  cases.back().batch = 8;
  Case decoded = cases.back();
  decoded.name = "tensor-nvdec-16";
  decoded.source = Source::decoder_to_cuda;
  decoded.pipelines = 16;
  decoded.peers = {{"decoders", "identity"}};
  cases.push_back(decoded);
  cases.push_back({"tensor-crops", hd("NV12"), item,
                   "cltensor @ type=float16 batch=32 roi=* width=112 height=112 fit=stretch"});
  cases.back().motion = Motion::moving_boxes;
  cases.back().batch = 1;
  cases.push_back(cases.back());
  cases.back().name += "-host";
}

void add_redaction(std::vector<Case>& cases) {
  const auto add = [&](const std::string& name, const Video& video,
                       const std::string& pipeline) -> Case& {
    return cases.emplace_back(Case{name, video, video, pipeline, {}, Source::stream});
  };
  // A small gray frame that is filled leaves little but the work for each box.
  for (const auto& [kind, video, method] :
       {std::tuple("", hd("NV12"), "gaussian"), {"small-", Video{"GRAY8", 1280, 720}, "fill"}}) {
    const std::string blur = std::string("clblur name=blur @ roi=* method=") + method;
    for (const int faces : {400, 4000}) {
      add(kind + ("boxes-" + std::to_string(faces)), video,
          "identity name=detector ! " + blur + " roi-hold=1")
          .faces = faces;
    }
    for (const int faces : {10, 100, 300}) {
      add(kind + ("led-faces-" + std::to_string(faces)), video,
          "tee name=t ! queue ! identity name=detector ! r.boxes_0 t. ! "
          "clregions name=r lead=500000000 hold=500000000 ! " +
              blur)
          .faces = faces;
    }
  }
  // The zone stands for a face, which a black picture lacks.
  for (const std::string every : {"1", "6"}) {
    add("redact-720-every-" + every, {"I420", 1280, 720},
        "clredact name=blur @ regions=500,200,200,260 detect-every=" + every);
  }
}

}  // namespace

std::string Video::fields() const {
  return "format=" + format + ",width=" + std::to_string(width) +
         ",height=" + std::to_string(height) + ",pixel-aspect-ratio=1/1" +
         (colorimetry.empty() ? "" : ",colorimetry=" + colorimetry) +
         (is_interlaced ? ",interlace-mode=interleaved,field-order=top-field-first" : "");
}

size_t Video::bytes() const {
  GstVideoInfo info;
  gst_video_info_set_format(&info, gst_video_format_from_string(format.c_str()), width, height);
  return info.size;
}

std::string Case::output_caps(const std::string& memory) const {
  if (batch > 0) return ends_in_cuda() ? "other/tensors(memory:CUDAMemory)" : "other/tensors";
  return "video/x-raw" + memory + ',' + output.fields();
}

std::vector<Contender> Case::contenders() const {
  std::vector<Contender> all;
  using Paths = std::vector<std::string>;
  for (const std::string& path :
       is_fed() ? Paths{"auto", "svm", "image", "buffer"} : Paths{"auto"}) {
    all.push_back({path, std::regex_replace(pipeline, std::regex("@"), "memory-path=" + path)});
  }
  all.insert(all.end(), peers.begin(), peers.end());
  return all;
}

std::string cube_file() {
  return g_get_user_cache_dir() + std::string("/clvideo/benchmark.cube");
}

std::vector<Case> all_cases() {
  std::vector<Case> cases{
      {kDeviceCopy, uhd("NV12"), uhd("NV12"), "a plain kernel", {}, Source::resident},
      scale("scale-nv12-4k-1080", uhd("NV12"), hd("NV12")),
      scale("scale-rgba-4k-1080", uhd("RGBA"), hd("RGBA")),
      scale("scale-rgbx-4k-1080", uhd("RGBx"), hd("RGBx")),
      scale("scale-nv12-4k-720", uhd("NV12"), {"NV12", 1280, 720}),
      scale("scale-nv12-1080-720", hd("NV12"), {"NV12", 1280, 720}),
      scale("scale-nv12-1080-768", hd("NV12"), {"NV12", 1366, 768}),
      scale("scale-nv12-720-1080", {"NV12", 1280, 720}, hd("NV12")),
      scale("scale-rgbx-4k-720", uhd("RGBx"), {"RGBx", 1280, 720}),
      scale("lanczos-rgbx-4k-1080", uhd("RGBx"), hd("RGBx"), true),
      scale("letterbox-nv12-rgb", hd("NV12"), {"RGB", 640, 640}),
      scale("scale-v210-1080-720", hd("v210"), {"v210", 1280, 720}),
      scale("scale-rgb16-1080-720", hd("RGB16"), {"RGB16", 1280, 720}),
  };
  for (const auto& [name, source] :
       {std::pair("recycled", Source::recycled), {"wrapped", Source::wrapped}}) {
    cases.push_back(scale(std::string(name) + "-nv12-4k-1080", uhd("NV12"), hd("NV12")));
    cases.back().source = source;
  }
  for (const int sigma : {2, 8, 32}) cases.push_back(blur("blur-nv12-1080", hd("NV12"), sigma));
  for (const int sigma : {2, 8, 32}) cases.push_back(blur("blur-nv12-4k", uhd("NV12"), sigma));
  for (const int sigma : {2, 4, 8, 32}) cases.push_back(blur("blur-ayuv-1080", hd("AYUV"), sigma));
  for (const int sigma : {2, 8, 15, 32, 256})
    cases.push_back(blur("blur-rgbx-4k", uhd("RGBx"), sigma));

  const auto add = [&](const std::string& name, const Video& input, const Video& output,
                       const std::string& pipeline) -> Case& {
    return cases.emplace_back(Case{name, input, output, pipeline});
  };
  for (const std::string method : {"gaussian", "box", "pixelate"}) {
    for (const std::string sigma : {"7", "9", "30", "100", "256"}) {
      add(method + "-s" + sigma, hd("NV12"), hd("NV12"),
          "clblur @ method=" + method + " sigma=" + sigma);
    }
  }
  add("linear-nv12-4k-1080", uhd("NV12"), hd("NV12"), "clscale @ gamma-decode=true");
  add("linear-rgbx-4k-1080", uhd("RGBx"), hd("RGBx"), "clscale @ gamma-decode=true");
  cases.push_back(scale("two-tap-rgbx-4k-720", uhd("RGBx"), {"RGBx", 1280, 720}));
  cases.back().pipeline += " antialias=false";
  add("boxes-moving", hd("NV12"), hd("NV12"), "clblur @ roi=*").motion = Motion::moving_boxes;
  add("boxes-resizing", hd("NV12"), hd("NV12"), "clblur @ roi=*").motion = Motion::resizing_boxes;
  add("mask-background", hd("NV12"), hd("NV12"),
      "clregions name=regions ! clblur @ roi=mask invert=true sigma=12")
      .motion = Motion::mask;
  add("zones-rectangles", hd("NV12"), hd("NV12"), "clblur @ regions=" + eight_zones(false));
  add("zones-polygons", hd("NV12"), hd("NV12"), "clblur @ regions=" + eight_zones(true));
  add("vertical-on-blur", {"NV12", 1080, 1920}, hd("NV12"), "clscale @ border-fill=blur");
  add("animated-sigma", hd("NV12"), hd("NV12"), "clblur @").motion = Motion::sigma;
  add("animated-zoom", hd("NV12"), {"NV12", 1280, 720}, "clscale @").motion = Motion::crop;
  add("smooth-zoom", hd("NV12"), {"NV12", 1280, 720}, "clscale @").motion = Motion::zoom;
  add("tone-map-4k-1080", {"P010_10LE", 3840, 2160, "bt2100-pq"}, {"NV12", 1920, 1080, "bt709"},
      "clscale @")
      .peers = {
      {kFfmpeg,
       "setparams=color_trc=smpte2084:colorspace=bt2020nc:color_primaries=bt2020:range=tv,"
       "zscale=w=1920:h=1080:f=bilinear:t=linear:npl=203,format=gbrpf32le,zscale=p=709,"
       "tonemap=mobius:desat=0:peak=4.93,zscale=t=709:m=709:r=tv,format=yuv420p"}};
  add("tone-map-4k", {"P010_10LE", 3840, 2160, "bt2100-pq"}, {"NV12", 3840, 2160, "bt709"},
      "clscale @");
  const char* chain = "clscale @ ! video/x-raw,width=1280,height=720 ! clblur @ sigma=6";
  add("chain-1080", hd("NV12"), {"NV12", 1280, 720}, chain);
  add("chain-1080-sixteen", hd("NV12"), {"NV12", 1280, 720}, chain).pipelines = 16;
  add("chain-1080-live", hd("NV12"), {"NV12", 1280, 720}, chain).live = true;
  for (const auto& [name, pipeline] :
       {std::pair("blur", "clblur @ sigma=20"),
        {"boxes", "clblur @ roi=*"},
        {"box-boxes", "clblur @ roi=* method=box"},
        {"background", "clblur @ roi=* invert=true sigma=20"},
        {"box-background", "clblur @ roi=* invert=true sigma=20 method=box"}}) {
    Case& cold = add(std::string("cold-") + name, hd("NV12"), hd("NV12"), pipeline);
    cold.motion = Motion::moving_boxes;
    cold.cold = true;
  }
  add("cold-scale", hd("NV12"), {"NV12", 1280, 720}, "clscale @").cold = true;
  add("cold-letterbox", hd("NV12"), {"RGB", 640, 640}, "clscale @").cold = true;
  add("cold-linear", hd("NV12"), {"NV12", 1280, 720}, "clscale @ gamma-decode=true").cold = true;
  add("cold-vertical", {"NV12", 1080, 1920}, hd("NV12"), "clscale @ border-fill=blur").cold = true;
  add("chain-4k", uhd("NV12"), {"NV12", 2560, 1440},
      "clscale @ ! video/x-raw,width=2560,height=1440 ! clblur @ sigma=6");
  add("chain-8k", {"NV12", 7680, 4320}, {"NV12", 5120, 2880},
      "clscale @ ! video/x-raw,width=5120,height=2880 ! clblur @ sigma=6");
  add_resident(cases, "nv12-4k-1080", uhd("NV12"), hd("NV12"));
  add_resident(cases, "nv12-1080-720", hd("NV12"), {"NV12", 1280, 720});
  add_resident(cases, "letterbox-nv12-rgb", hd("NV12"), {"RGB", 640, 640});
  add_broadcast(cases);
  add_tensors(cases);
  add_redaction(cases);
  add_decoded(cases, 1, "4k-1080", uhd("NV12"), hd("NV12"));
  add_decoded(cases, 8, "4k-1080", uhd("NV12"), hd("NV12"));
  add_decoded(cases, 16, "1080-720", hd("NV12"), {"NV12", 1280, 720});
  return cases;
}

}  // namespace clvideo::bench
