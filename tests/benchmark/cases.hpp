// What is measured, and against whom.
#pragma once

#include <string>
#include <vector>

namespace clvideo::bench {

struct Video {
  std::string format;
  int width = 0;
  int height = 0;
  std::string colorimetry;  // or the default
  bool is_interlaced = false;

  std::string fields() const;
  size_t bytes() const;
};

enum class Source {
  pool,      // the one that the pipeline offers
  recycled,  // ordinary memory from a pool of our own
  wrapped,   // ordinary memory in a new GstMemory for each frame, as appsrc users have it
  stream,    // a source of its own, for pipelines that hold frames back
  resident,  // frames that are on the device already, and stay there
  decoder_to_cuda,
  decoder_to_host
};
enum class Motion { none, moving_boxes, resizing_boxes, sigma, crop, zoom, mask, subtitles };

// The case that has no element, against whose kernel the others' are held.
constexpr const char* kDeviceCopy = "device-copy-nv12-4k";
// The peer whose pipeline is a filter graph for that program.
constexpr const char* kFfmpeg = "ffmpeg";

struct Contender {
  std::string name;
  std::string pipeline;
  std::string before_each_input;  // of a compositor, which is named "mix"
};

struct Case {
  std::string name;
  Video input;
  Video output;
  std::string pipeline;  // "@" stands for the memory path
  std::vector<Contender> peers;
  Source source = Source::pool;
  Motion motion = Motion::none;
  int pipelines = 1;
  int faces = 0;  // that an element named "detector" is to find in a stream
  int inputs = 1;
  int outputs = 1;  // for each frame that goes in; with two, the element holds one back
  int batch = 0;    // frames in each tensor, if the pipeline ends in those
  bool live = false;
  bool cold = false;  // with no cache of kernels

  // What follows the pipeline, for video in memory of that name.
  std::string output_caps(const std::string& memory = "") const;
  bool ends_in_cuda() const { return batch > 0 && !name.ends_with("-host"); }
  bool is_decoded() const { return source >= Source::decoder_to_cuda; }
  // Whether its frames come from the host, one for each that goes back.
  bool is_fed() const { return source < Source::stream; }
  // Ours on each path, if it is fed, and then the peers.
  std::vector<Contender> contenders() const;
};

// It is written before a case that names it runs.
std::string cube_file();
std::vector<Case> all_cases();

}  // namespace clvideo::bench
