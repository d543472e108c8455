#include "jobs.hpp"

#include <sys/stat.h>

#include <set>

#include "base/text.hpp"

namespace clvideo::command {
namespace {

constexpr std::string_view kVideoExtensions =
    ".3g2 .3gp .asf .avi .dv .flv .gif .h264 .hevc .m2t .m2ts .m2v .m4v .mkv .mov .mp4 .mpeg .mpg "
    ".mts .mxf .ogv .qt .ts .vob .webm .wmv .y4m";
constexpr std::string_view kPictureExtensions = ".bmp .jpeg .jpg .png .tif .tiff .webp";

bool has_extension(const fs::path& file, std::string_view extensions) {
  return std::ranges::count(split(extensions, ' '), lower_case(file.extension().string())) > 0;
}

bool is_folder(const fs::path& path) {
  std::error_code unknown;
  return is_directory(path, unknown);
}

// Other names for a file lead to the same pair.
std::optional<std::pair<dev_t, ino_t>> identity_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return std::pair(status.st_dev, status.st_ino);
}

// The old extension stays in the name, so that a.avi and a.mp4 do not meet.
fs::path written_name(fs::path name) {
  if (container_of(name) == nullptr)
    name += has_extension(name, kPictureExtensions) ? ".png" : ".mp4";
  return name;
}

Job job_in_folder(const Options& options, const fs::path& input, const fs::path& name) {
  const fs::path boxes = fs::path(name) += ".json";
  Job job{input, options.output / (options.verb == Verb::detect ? boxes : written_name(name))};
  if (options.at) job.output = options.output / (fs::path(name) += ".jpg");
  if (!options.preview.empty()) job.preview = options.preview / written_name(name);
  if (!options.boxes.empty())
    job.boxes = is_folder(options.boxes) ? options.boxes / boxes : options.boxes;
  return job;
}

void add_folder(const Options& options, const fs::path& folder, Jobs& jobs) {
  std::set<fs::path> files;
  for (fs::recursive_directory_iterator each(folder), end; each != end; ++each) {
    const auto own = identity_of(each->path());
    if (each->path().filename().string().starts_with('.') ||
        (own && (own == identity_of(options.output) || own == identity_of(options.preview)))) {
      each.disable_recursion_pending();
    } else if (each->is_symlink() || !each->is_directory()) {
      files.insert(each->path());
    }
  }
  for (const fs::path& file : files) {
    if (has_extension(file, kVideoExtensions) || has_extension(file, kPictureExtensions)) {
      jobs.all.push_back(job_in_folder(options, file, file.lexically_relative(folder)));
    } else {
      jobs.not_videos.push_back(file);
    }
  }
}

void check_kinds(const Options& options, const Job& job) {
  const fs::path& video = options.verb == Verb::detect ? job.preview : job.output;
  if (!video.empty() && container_of(video) == nullptr) {
    throw UsageError(text('"', video.string(),
                          "\" is no kind of file that can be written. End it in ",
                          kWrittenExtensions, ", or in / for a folder."));
  }
  if (options.verb == Verb::detect && container_of(job.output) != nullptr)
    throw UsageError("detect writes boxes. Give -o a .json file, and --preview a video.");
  if (options.at && !container_of(video)->is_picture())
    throw UsageError("--at picks one picture. Give -o a .jpg or .png file.");
}

void check_no_clash(const Options& options, const std::vector<Job>& jobs) {
  std::set read{identity_of(options.lut), identity_of(options.model)};
  for (const Job& job : jobs) read.insert({identity_of(job.input), identity_of(job.boxes)});
  read.erase(std::nullopt);
  std::set<fs::path> written;
  for (const Job& job : jobs) {
    for (const fs::path& output : {job.output, job.preview}) {
      if (read.contains(identity_of(output)))
        throw UsageError(text('"', output.string(), "\" is an input. Choose another output."));
      if (!output.empty() && !written.insert(output.lexically_normal()).second) {
        throw UsageError(text("Two results would both be \"", output.string(),
                              "\". Rename an input, or give each its own run."));
      }
    }
  }
}

}  // namespace

Jobs list_jobs(const Options& options) {
  Jobs jobs;
  const bool has_many = options.inputs.size() > 1 || is_folder(options.inputs.front());
  if (!has_many && !is_folder(options.output) && options.output.has_filename()) {
    jobs.all = {job_in_folder(options, options.inputs.front(), options.inputs.front().filename())};
    jobs.all.front().output = options.output;
  } else {
    if (!is_folder(options.output) &&
        (container_of(options.output) != nullptr || identity_of(options.output)))
      throw UsageError("Several inputs need a folder for -o. Give a name with no extension.");
    for (const fs::path& input : options.inputs) {
      if (is_folder(input)) {
        add_folder(options, input, jobs);
      } else {
        jobs.all.push_back(job_in_folder(options, input, input.filename()));
      }
    }
  }
  if (jobs.all.empty()) throw UsageError("There is no video or picture in that folder.");
  if (!has_many && !is_folder(options.preview)) jobs.all.front().preview = options.preview;
  if (jobs.all.size() > 1 && !options.boxes.empty() && !is_folder(options.boxes))
    throw UsageError("A boxes file is for one video. Give --boxes the folder that detect wrote.");
  for (const Job& job : jobs.all) check_kinds(options, job);
  check_no_clash(options, jobs.all);
  return jobs;
}

}  // namespace clvideo::command
