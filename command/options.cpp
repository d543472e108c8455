#include "options.hpp"

extern "C" {
#include <libavutil/parseutils.h>
}

#include <charconv>

#include "base/error.hpp"
#include "base/text.hpp"
#include "shapes/zones.hpp"

namespace clvideo::command {
namespace {

constexpr const char* kOverview =
    R"(Usage: clvideo convert IN... -o OUT        Make a video that plays everywhere, or one picture
       clvideo redact  IN... -o OUT        Cover faces, zones or boxes
       clvideo detect  IN -o BOXES.json    Find faces, for you to review before redact --boxes

An input may be a folder, and then OUT is one. clvideo convert --help lists its options.
)";

struct Option {
  const char* verbs;  // their initials
  const char* name;
  const char* value;  // null for a switch
  const char* help;
  void (*take)(Options&, const std::string&);
};

double number_in(const std::string& typed, double least, double most) {
  double number = 0;
  const char* end = typed.data() + typed.size();
  if (std::from_chars(typed.data(), end, number).ptr != end || !(number >= least && number <= most))
    throw UsageError(text("Give a number from ", least, " to ", most, "."));
  return number;
}

int side_in(const std::string& typed) {
  return static_cast<int>(number_in(typed, 2, 32766)) / 2 * 2;
}

std::string one_of(const std::string& typed, std::array<std::string_view, 3> words) {
  if (std::ranges::count(words, typed) > 0) return typed;
  throw UsageError(text("Give ", words[0], ", ", words[1], " or ", words[2], "."));
}

Time time_in(const std::string& typed) {
  int64_t microseconds = 0;
  if (av_parse_time(&microseconds, typed.c_str(), 1) < 0 || microseconds < 0 ||
      microseconds > INT64_MAX / 4000)
    throw UsageError("Give seconds, as in 12.5, or a time such as 1:30 or 1:02:03.");
  return std::chrono::microseconds(microseconds);
}

uint32_t color_in(const std::string& typed) {
  const std::string digits = typed.substr(typed.starts_with('#')                ? 1
                                          : lower_case(typed).starts_with("0x") ? 2
                                                                                : 0);
  uint32_t color = 0;
  const char* end = digits.data() + digits.size();
  if ((digits.size() != 6 && digits.size() != 8) ||
      std::from_chars(digits.data(), end, color, 16).ptr != end)
    throw UsageError("Give six or eight hexadecimal digits, as in ff0000 or 0xffff0000 for red.");
  return color | 0xff000000;
}

void add_zone(Options& options, const std::string& typed) {
  const auto zones = parse_zones(typed);
  if (!zones || zones->empty()) throw UsageError("Give x,y,width,height, as in 10%,20%,30%,40%.");
  options.zones += typed + ';';
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a statement
#define TAKE(statement) \
  [](Options& options, [[maybe_unused]] const std::string& typed) { statement; }
const std::vector<Option> kOptions{
    {"crd", "output", "OUT", "The file or folder to write", TAKE(options.output = typed)},
    {"c", "width", "N", "In pixels, rounded down to an even number",
     TAKE(options.size.width = side_in(typed))},
    {"c", "height", "N", "The same. One side alone keeps the shape.",
     TAKE(options.size.height = side_in(typed))},
    {"c", "fit", "letterbox|crop|blur", "What becomes of a picture of another shape",
     TAKE(options.border_fill =
              one_of(typed, {"letterbox", "crop", "blur"}) == "letterbox" ? "color" : typed)},
    {"c", "blur", "SIGMA", "Blur the whole picture", TAKE(options.blur = number_in(typed, 0, 256))},
    {"c", "lut", "FILE", "Apply a .cube file", TAKE(options.lut = typed)},
    {"c", "at", "TIME", "For .jpg and .png, the frame to take", TAKE(options.at = time_in(typed))},
    {"rd", "model", "FILE", "The face detector's model", TAKE(options.model = typed)},
    {"r", "boxes", "FILE", "Cover the tracks of a boxes file", TAKE(options.boxes = typed)},
    {"r", "zone", "ZONE", "Cover x,y,width,height or polygon:x,y,x,y,x,y. It may be repeated.",
     add_zone},
    {"r", "method", "gaussian|pixelate|fill", "How to cover. Only fill cannot be undone at all.",
     TAKE(options.method = one_of(typed, {"gaussian", "pixelate", "fill"}))},
    {"r", "color", "ARGB", "Fill with this colour", TAKE(options.color = color_in(typed))},
    {"r", "no-sound", nullptr, "Leave the sound out", TAKE(options.no_sound = true)},
    {"r", "allow-empty", nullptr, "Write the output even if nothing was covered",
     TAKE(options.allow_empty = true)},
    {"d", "preview", "FILE", "Also write a video that outlines each track with its id",
     TAKE(options.preview = typed)},
    {"crd", "crf", "N", "Lower is better and larger (20)",
     TAKE(options.quality.crf = number_in(typed, 0, 63))},
    {"crd", "encoder", "NAME", "One of FFmpeg's video encoders (libx264)",
     TAKE(options.quality.encoder = typed)},
    {"crd", "device", "DEVICE", "auto, gpu, cpu, an index, or part of a name",
     TAKE(options.device = typed)},
    {"crd", "force", nullptr, "Replace an output that exists", TAKE(options.force = true)},
    {"crd", "json", nullptr, "Print a summary as JSON", TAKE(options.json = true)},
    {"crd", "quiet", nullptr, "Print only errors and warnings", TAKE(options.quiet = true)}};
#undef TAKE

// What GLib finds for one option.
struct Found {
  Found() = default;
  Found(const Found&) = delete;
  Found& operator=(const Found&) = delete;
  ~Found() { g_strfreev(values); }

  std::span<gchar*> all() const { return {values, values != nullptr ? g_strv_length(values) : 0}; }

  gboolean is_set = FALSE;
  gchar** values = nullptr;
};

void take(const Option& option, const Found& found, Options& options) {
  if (found.is_set != FALSE) option.take(options, "");
  if (found.all().size() > 1 && option.take != add_zone)
    throw UsageError(text("--", option.name, " is given twice. Give it once."));
  for (const std::string typed : found.all()) {
    try {
      if (typed.empty()) throw UsageError("Give it a value.");
      option.take(options, typed);
    } catch (const std::runtime_error& error) {
      throw UsageError(text("--", option.name, " cannot be \"", typed, "\". ", error.what()));
    }
  }
}

void check_together(Options& options) {
  if (options.inputs.empty()) throw UsageError("There is no input. Name a file or a folder.");
  if (options.output.empty()) throw UsageError("There is no output. Name it with -o.");
  if (options.color && options.method.empty()) options.method = "fill";
  if (options.color && options.method != "fill")
    throw UsageError("--color is for --method fill. Leave one of the two out.");
  const AVCodec* encoder = avcodec_find_encoder_by_name(options.quality.encoder.c_str());
  if (!options.quality.encoder.empty() &&
      (encoder == nullptr || encoder->type != AVMEDIA_TYPE_VIDEO)) {
    throw UsageError(text("FFmpeg has no video encoder \"", options.quality.encoder,
                          "\". Give one such as libx264 or libx265; ffmpeg -encoders lists them."));
  }
}

}  // namespace

Options parse_options(std::vector<std::string> words) {
  const std::string verb = words.empty() ? "" : words.front();
  if (verb == "--help" || verb == "-h" || verb == "--version") {
    g_print("%s", verb == "--version" ? "clvideo " VERSION "\n" : kOverview);
    std::exit(0);
  }
  const std::map<std::string, Verb> verbs{
      {"convert", Verb::convert}, {"redact", Verb::redact}, {"detect", Verb::detect}};
  if (!verbs.contains(verb))
    throw UsageError(text("Begin with convert, redact or detect.\n", trimmed(kOverview)));

  // Values are taken as file names, because GLib leaves the bytes of those alone.
  std::vector<Found> found(kOptions.size() + 1);
  std::vector<GOptionEntry> entries{
      {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &found.back().values}};
  for (size_t i = 0; i < kOptions.size(); ++i) {
    const auto& [initials, name, value, help, unused] = kOptions[i];
    if (std::strchr(initials, verb.front()) == nullptr) continue;
    entries.push_back({name, i == 0 ? 'o' : '\0', 0,
                       value != nullptr ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
                       value != nullptr ? gpointer{&found[i].values} : &found[i].is_set, help,
                       value});
  }
  entries.emplace_back();
  g_set_prgname(("clvideo " + verb).c_str());
  g_autoptr(GOptionContext) parser = g_option_context_new("IN... -o OUT");
  g_option_context_add_main_entries(parser, entries.data(), nullptr);
  g_option_context_set_description(parser, "man clvideo has the details.");
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  auto count = static_cast<int>(words.size());
  char** list = arguments.data();
  g_autoptr(GError) error = nullptr;
  if (g_option_context_parse(parser, &count, &list, &error) == FALSE) {
    throw UsageError(
        text(error->message, ". clvideo ", verb,
             " --help lists the options. Put ./ before a name that begins with a dash."));
  }
  Options options{.verb = verbs.at(verb)};
  options.inputs.assign(found.back().all().begin(), found.back().all().end());
  for (size_t i = 0; i < kOptions.size(); ++i) take(kOptions[i], found[i], options);
  check_together(options);
  return options;
}

}  // namespace clvideo::command
