#include "boxes/boxes_file.hpp"

#include <json-glib/json-glib.h>

#include <fstream>
#include <iomanip>

#include "base/text.hpp"

namespace clvideo::command {
namespace {

constexpr int kBoxesVersion = 1;
constexpr uintmax_t kLargestFile = 100'000'000;
constexpr int kDeepestNesting = 64;
constexpr double kLargestNumber = 1e6;

// A value, and how a person finds it in the file.
class Place {
 public:
  Place(JsonNode* node, std::string name) : node_(node), name_(std::move(name)) {
    if (node == nullptr || !JSON_NODE_HOLDS_OBJECT(node)) fail("has to be an object in { }.");
  }

  [[noreturn]] void fail(const std::string& mistake) const {
    throw std::runtime_error(name_ + ' ' + mistake);
  }
  void call_it(const std::string& more) { name_ += more; }

  // Null counts as absent, as programs write it for what they do not know.
  JsonNode* member(const char* key) const {
    JsonNode* found = json_object_get_member(json_node_get_object(node_), key);
    return found != nullptr && !JSON_NODE_HOLDS_NULL(found) ? found : nullptr;
  }

  JsonNode* member(const char* key, std::initializer_list<GType> types, const char* kind) const {
    JsonNode* found = member(key);
    if (found == nullptr || std::ranges::count(types, json_node_get_value_type(found)) == 0)
      fail(text("needs \"", key, "\" to be ", kind, '.'));
    return found;
  }

  double number(const char* key, double least, double most = kLargestNumber) const {
    const double value = json_node_get_double(
        member(key, {G_TYPE_INT64, G_TYPE_DOUBLE}, "a number, with no quotes"));
    if (!(value >= least && value <= most))
      fail(text("has \"", key, "\": ", value, ". Give a number from ", least, " to ", most, '.'));
    return value;
  }

  template <typename Visit>
  void for_each(const char* key, const char* noun, const Visit& visit) const {
    JsonArray* list = json_node_get_array(member(key, {JSON_TYPE_ARRAY}, "a list in [ ]"));
    for (guint i = 0; i < json_array_get_length(list); ++i)
      visit(Place(json_array_get_element(list, i), text(name_, ", ", noun, ' ', i + 1)));
  }

 private:
  JsonNode* node_;
  std::string name_;
};

TimedBox timed_box_in(const Place& place) {
  const auto position = [&](const char* key) { return place.number(key, -kLargestNumber); };
  TimedBox timed{
      Time(std::llround(place.number("time", 0) * 1e9)),
      {position("x"), position("y"), place.number("width", 0), place.number("height", 0)}};
  if (timed.box.empty() || (timed.box.width <= 1 && timed.box.height <= 1))
    place.fail("is no larger than a pixel. Give pixels, and not fractions of the picture.");
  if (place.member("confidence") != nullptr) timed.confidence = position("confidence");
  return timed;
}

BoxTrack track_in(Place place, Size size) {
  BoxTrack track;
  if (place.member("id") != nullptr) {
    track.id = json_node_get_int(place.member("id", {G_TYPE_INT64}, "a whole number"));
    place.call_it(text(" (id ", track.id, ')'));
  }
  if (place.member("type") != nullptr)
    track.type = json_node_get_string(place.member("type", {G_TYPE_STRING}, "text in quotes"));
  if (place.member("keep") != nullptr)
    track.keep = json_node_get_boolean(place.member("keep", {G_TYPE_BOOLEAN},
                                                    "true or false, with no quotes")) != FALSE;
  Box reach;
  place.for_each("boxes", "box", [&](const Place& each) {
    const TimedBox timed = timed_box_in(each);
    if (!track.boxes.empty() && timed.time <= track.boxes.back().time)
      each.fail("is no later than the one before it. Put a track's boxes in the order of time.");
    reach = track.boxes.empty() ? timed.box : reach.joined(timed.box);
    track.boxes.push_back(timed);
  });
  if (track.boxes.empty()) place.fail("has no box. Give it one, or remove it.");
  if (reach.within(Box::of(Rect::of(size))).empty())
    place.fail(
        text("lies outside the picture of ", size.width, 'x', size.height, ". Check its x and y."));
  return track;
}

// The parser recurses with no limit, and reads two files that were pasted together as one of them.
void check_brackets(std::string_view json, const std::string& name) {
  int depth = 0;
  bool has_closed = false;
  bool is_in_text = false;
  for (size_t at = 0; at < json.size(); ++at) {
    if (json[at] == '"') is_in_text = !is_in_text;
    if (is_in_text) {
      if (json[at] == '\\') ++at;
    } else if (json[at] == ']' || json[at] == '}') {
      has_closed = has_closed || --depth <= 0;
    } else if ((json[at] == '[' || json[at] == '{') && (has_closed || ++depth > kDeepestNesting)) {
      throw std::runtime_error(text(name, ", line ",
                                    std::ranges::count(json.substr(0, at), '\n') + 1,
                                    ": the brackets do not match. All tracks belong in one list."));
    }
  }
}

}  // namespace

Boxes read_boxes(const std::filesystem::path& file) {
  const std::string name = text('"', file.string(), '"');
  std::error_code unreadable;
  if (file_size(file, unreadable) > kLargestFile) {
    throw std::runtime_error(
        unreadable ? text(name, " cannot be read (", unreadable.message(), "). Check --boxes.")
                   : name + " is over the limit of 100 MB. Give fewer boxes for each second.");
  }
  g_autofree gchar* json = nullptr;
  gsize length = 0;
  g_autoptr(GError) error = nullptr;
  if (g_file_get_contents(file.c_str(), &json, &length, &error) == FALSE)
    throw std::runtime_error(text(error->message, ". Check --boxes."));
  check_brackets({json, length}, name);
  g_autoptr(JsonParser) parser = json_parser_new();
  if (json_parser_load_from_data(parser, json, static_cast<gssize>(length), &error) == FALSE) {
    const std::string_view message = error->message;
    throw std::runtime_error(text(
        name,
        message.starts_with("<data>:") ? text(", line ", message.substr(7)) : text(": ", message),
        ". Check the commas, quotes and brackets, and save it as UTF-8."));
  }
  const Place root(json_parser_get_root(parser), name);
  if (root.member("clvideo-boxes") == nullptr)
    root.fail("is no boxes file. One begins with {\"clvideo-boxes\": 1.");
  if (root.number("clvideo-boxes", 1) != kBoxesVersion)
    root.fail("is of a later version than this clvideo reads. Upgrade clvideo.");
  Boxes boxes{
      {static_cast<int>(root.number("width", 1)), static_cast<int>(root.number("height", 1))}};
  root.for_each("tracks", "track",
                [&](const Place& each) { boxes.tracks.push_back(track_in(each, boxes.size)); });
  return boxes;
}

// By hand, so that each box has one line for people to edit. Only the detector's types are written.
void write_boxes(const Boxes& boxes, const std::filesystem::path& file) {
  std::ofstream out(file);
  out << std::setprecision(12) << std::boolalpha << "{\"clvideo-boxes\": " << kBoxesVersion
      << ", \"width\": " << boxes.size.width << ", \"height\": " << boxes.size.height
      << ", \"tracks\": [";
  for (const BoxTrack& track : boxes.tracks) {
    out << (&track == boxes.tracks.data() ? "" : ",") << "\n  {\"id\": " << track.id
        << ", \"type\": " << std::quoted(track.type) << ", \"keep\": " << track.keep
        << ", \"boxes\": [";
    for (const TimedBox& each : track.boxes) {
      out << (&each == track.boxes.data() ? "" : ",") << "\n    {\"time\": "
          << seconds_of(std::chrono::round<std::chrono::microseconds>(each.time))
          << ", \"x\": " << each.box.x << ", \"y\": " << each.box.y
          << ", \"width\": " << each.box.width << ", \"height\": " << each.box.height;
      if (each.confidence) out << ", \"confidence\": " << std::round(100 * *each.confidence) / 100;
      out << '}';
    }
    out << "]}";
  }
  out << "\n]}\n";
  if (!out.flush())
    throw std::runtime_error("The boxes cannot be written. Make room, or choose another disk.");
}

}  // namespace clvideo::command
