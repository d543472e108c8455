#include "elements/cltensor/tensor_properties.hpp"

#include <charconv>

#include "base/text.hpp"
#include "elements/clscale/scale_properties.hpp"

namespace clvideo {
namespace {

constexpr size_t kLargestBatch = size_t{1} << 30;
constexpr int kMostSlots = 4096;
// With these, every value is a finite float.
constexpr double kLargestStatistic = 1e9;

// It takes lists as they are pasted from Python too.
std::array<double, 3> one_for_each_channel(const char* name, const std::string& typed,
                                           int channels) {
  std::string plain = typed;
  std::ranges::replace_if(
      plain,
      [](char letter) { return std::string_view("[]()<>\t").find(letter) != std::string::npos; },
      ' ');
  std::vector<std::string_view> words =
      split(trimmed(plain), plain.find(',') != std::string::npos ? ',' : ' ');
  if (plain.find(',') == std::string::npos) std::erase(words, "");
  if (words.size() > 1 && words.back().empty()) words.pop_back();
  const auto refuse = [&](const char* why) {
    return Error(Failure::settings, text(name, "=\"", typed, "\" ", why));
  };
  if (words.size() != 1 && words.size() != 3)
    throw refuse("needs one number for all channels, or three, as in 0.485,0.456,0.406.");
  std::array<double, 3> numbers{};
  for (size_t i = 0; i < numbers.size(); ++i) {
    const std::string_view word = words[i % words.size()];
    const auto [end, error] = std::from_chars(word.begin(), word.end(), numbers.at(i));
    if (error != std::errc{} || end != word.end() ||
        !(std::abs(numbers.at(i)) <= kLargestStatistic))
      throw refuse("has something other than numbers. Write them as in 0.485,0.456,0.406.");
    if (name == std::string_view("std") && numbers.at(i) < 1 / kLargestStatistic)
      throw refuse("has a number that is not above 0. Give 1 to leave a channel as it is.");
  }
  if (channels == 1 && std::ranges::count(numbers, numbers[0]) != 3)
    throw refuse(
        "has three different numbers, and channels=gray has one channel. Give one number.");
  return numbers;
}

ValueRange normalised_range(const Properties::Reader& read, const ItemShape& shape) {
  const auto mean = one_for_each_channel("mean", read.string("mean"), shape.channels());
  const auto deviation = one_for_each_channel("std", read.string("std"), shape.channels());
  if (shape.type == SampleType::u8) return {{0, 0, 0}, {255, 255, 255}};
  ValueRange range;
  for (size_t place = 0; place < 3; ++place) {
    const size_t component = shape.order == TensorChannels::bgr ? 2 - place : place;
    range.black.at(component) = -mean.at(place) / deviation.at(place);
    range.white.at(component) = (255 * read.number("scale") - mean.at(place)) / deviation.at(place);
  }
  return range;
}

}  // namespace

std::vector<GParamSpec*> TensorProperties::specs() {
  const GType layouts = register_enum(
      "GstClvideoTensorLayout",
      {{"nchw", "A plane for each channel"}, {"nhwc", "The channels of a pixel side by side"}});
  const GType types =
      register_enum("GstClvideoTensorType", {{"float32", "32-bit floats"},
                                             {"float16", "16-bit floats"},
                                             {"uint8", "The codes, from 0 to 255"}});
  const GType orders = register_enum(
      "GstClvideoTensorChannels",
      {{"rgb", "Red, green and blue"}, {"bgr", "Blue, green and red"}, {"gray", "Luma"}});
  const GType fits =
      register_enum("GstClvideoFit", {{"letterbox", "All of the picture, with borders"},
                                      {"stretch", "All of the picture, out of shape"},
                                      {"crop", "As much of the picture as fills the item"}});
  std::vector<GParamSpec*> all = common_properties();
  all.insert(
      all.end(),
      {g_param_spec_int("width", "Width", "Of an item", 1, kMaxSide, 640, kLive),
       g_param_spec_int("height", "Height", "Of an item", 1, kMaxSide, 640, kLive),
       g_param_spec_enum("layout", "Layout", "The order of the dimensions", layouts, 0, kLive),
       g_param_spec_enum("type", "Type", "Of the values", types, 0, kLive),
       g_param_spec_enum("channels", "Channels", "Which, and in which order", orders, 0, kLive),
       g_param_spec_double("scale", "Scale",
                           "A value is (code * scale - mean) / std, for codes from 0 to 255",
                           -kLargestStatistic, kLargestStatistic, 1.0 / 255, kLive),
       g_param_spec_string("mean", "Mean", "One number, or one for each channel", "0,0,0", kLive),
       g_param_spec_string("std", "Standard deviation", "One number, or one for each channel",
                           "1,1,1", kLive),
       g_param_spec_enum("fit", "Fit", "What becomes of a picture of another shape", fits, 0,
                         kLive),
       g_param_spec_double("align-x", "Align x", "Where a letterbox or a crop lies; 0 is the left",
                           0, 1, 0.5, kLive),
       g_param_spec_double("align-y", "Align y", "Where a letterbox or a crop lies; 0 is the top",
                           0, 1, 0.5, kLive),
       g_param_spec_uint("border-color", "Border colour",
                         "Of borders, and of what lies outside the frame, as ARGB", 0, G_MAXUINT32,
                         0xff727272, kLive),
       scale_method_property(), antialias_property(),
       g_param_spec_string(
           "roi", "Detections",
           "Types of detection that each become an item, or * for all; empty takes whole frames",
           "", kLive),
       g_param_spec_double("min-confidence", "Least confidence",
                           "Detections that state less are left out", 0, 1, 0, kLive),
       g_param_spec_double("margin", "Margin",
                           "Each side of a box moves out by this fraction of its size", 0, 10, 0,
                           kLive),
       g_param_spec_int("batch", "Batch", "Slots in a buffer", 1, kMostSlots, 1, kLive)});
  return all;
}

std::unique_ptr<Settings> TensorProperties::read(const Properties::Reader& read) {
  auto settings = std::make_unique<TensorProperties>();
  settings->shape = {
      {read.integer("width"), read.integer("height")},
      read.choice<int>("layout") == 0,
      std::array{SampleType::f32, SampleType::f16, SampleType::u8}.at(read.choice<int>("type")),
      read.choice<TensorChannels>("channels")};
  settings->batch = read.integer("batch");
  settings->scaler = {.filter = {read.choice<ScaleMethod>("method"), read.flag("antialias")},
                      .dither = false};
  settings->fit = std::array{Fit::inside, Fit::stretch, Fit::cover}.at(read.choice<int>("fit"));
  settings->alignment = {read.number("align-x"), read.number("align-y")};
  settings->border_color = read.natural("border-color");
  settings->roi = RoiTypes(read.string("roi"));
  settings->min_confidence = read.number("min-confidence");
  settings->margin = read.number("margin");
  if (!settings->roi.empty()) settings->scaler.curve = sampled_curve(settings->scaler.filter);
  try {
    settings->scaler.range = normalised_range(read, settings->shape);
  } catch (const Error& error) {
    settings->mistake = error;
  }
  return settings;
}

void TensorProperties::check() const {
  if (mistake) throw Error(*mistake);
  if (batch * shape.bytes() <= kLargestBatch - (size_t{1} << 15)) return;
  throw Error(Failure::no_memory,
              text("A batch of ", batch, " items of ", shape.size.width, "x", shape.size.height,
                   " takes ", batch * shape.bytes() >> 20,
                   " MiB, and has to be under 1 GiB. Use a smaller batch, size or type."));
}

}  // namespace clvideo
