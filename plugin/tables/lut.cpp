#include "tables/lut.hpp"

#include <charconv>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <set>

#include "base/text.hpp"
#include "kernels/arguments.h"

namespace clvideo {
namespace {

// Sums of such numbers stay finite, which kernels take for granted.
constexpr float kLargestInCube = 1e9F;
constexpr float kNarrowestDomain = 1e-6F;

class CubeParser {
 public:
  LutPtr parse(std::string_view contents) {
    while (!contents.empty()) {
      const auto ends_line = [](char letter) { return letter == '\n' || letter == '\r'; };
      const size_t length = std::ranges::find_if(contents, ends_line) - contents.begin();
      const std::string_view line = contents.substr(0, length);
      contents.remove_prefix(length);
      contents.remove_prefix(contents.starts_with("\r\n") ? 2
                                                          : std::min<size_t>(1, contents.size()));
      ++line_number_;
      rest_ = trimmed(line.substr(0, line.find('#')));
      if (rest_.empty()) continue;
      const bool is_keyword = std::isalpha(rest_.front(), std::locale::classic());
      is_keyword ? read_keyword() : read_entry();
    }
    if (expected() == 0)
      fail("The file ends with no LUT_3D_SIZE or LUT_1D_SIZE. Is it a .cube file?");
    if (entries_.size() < expected()) {
      fail(text("The file ends after ", entries_.size(), " of its ", expected(),
                " colours. Export or copy it again."));
    }
    return std::make_shared<Lut>(curve_, cube_, std::move(entries_));
  }

 private:
  [[noreturn]] void fail(const std::string& why) const {
    throw Error(Failure::settings, text("Line ", std::max<size_t>(line_number_, 1), ": ", why));
  }

  size_t expected() const {
    return curve_.points + size_t{1} * cube_.points * cube_.points * cube_.points;
  }

  std::string_view next_word() {
    const auto is_blank = [](char letter) { return letter == ' ' || letter == '\t'; };
    const auto* begin = std::ranges::find_if_not(rest_, is_blank);
    const auto* end = std::find_if(begin, rest_.end(), is_blank);
    rest_ = {end, rest_.end()};
    return {begin, end};
  }

  static std::string quoted(std::string_view word) {
    constexpr size_t most = 24;
    const auto is_plain = [](char letter) { return letter > ' ' && letter <= '~'; };
    if (!std::ranges::all_of(word, is_plain)) return "something that is not plain UTF-8 text";
    return text('"', word.substr(0, most), word.size() > most ? "...\"" : "\"");
  }

  // The rest of the line.
  Lut::Color numbers(int count) {
    Lut::Color read{};
    int found = 0;
    for (std::string_view word; !(word = next_word()).empty(); ++found) {
      const std::string_view digits = word.substr(word.starts_with('+') ? 1 : 0);
      double number = 0;
      const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
      if (error != std::errc{} || end != digits.end() || !(std::abs(number) <= kLargestInCube))
        fail(text("There is ", quoted(word), " where a number such as 0.25 belongs."));
      if (found < count) read.at(found) = static_cast<float>(number);
    }
    if (found != count)
      fail(text("It needs ", count, count == 1 ? " number" : " numbers", ", and has ", found, '.'));
    return read;
  }

  int points(int most) {
    const float count = numbers(1)[0];
    if (count < 2 || count > static_cast<float>(most) || count != std::floor(count))
      fail(text("The size has to be a whole number from 2 to ", most,
                ". Export it at such a size."));
    return static_cast<int>(count);
  }

  void read_range(Lut::Stage& stage) {
    const Lut::Color range = numbers(2);
    stage.least.fill(range[0]);
    stage.most.fill(range[1]);
  }

  void read_keyword() {
    const std::string_view word = next_word();
    const std::string keyword = lower_case(word);
    if (keyword == "title") return;
    if (!entries_.empty()) fail(text("There is ", quoted(word), " among the colours."));
    if (!keywords_.insert(keyword).second) fail(text(quoted(word), " comes twice. Remove one."));
    if (keyword == "lut_1d_size") {
      curve_.points = points(Lut::kMostCurvePoints);
    } else if (keyword == "lut_3d_size") {
      cube_.points = points(Lut::kMostCubePoints);
    } else if (keyword == "lut_1d_input_range") {
      read_range(curve_);
    } else if (keyword == "lut_3d_input_range") {
      read_range(cube_);
    } else if (keyword == "domain_min") {
      domain_.least = numbers(3);
    } else if (keyword == "domain_max") {
      domain_.most = numbers(3);
    } else {
      fail(text("There is ", quoted(word),
                " where a keyword such as LUT_3D_SIZE belongs. Export a plain .cube file for "
                "full-range values."));
    }
  }

  void end_keywords() {
    if (expected() == 0) {
      numbers(3);
      fail("A colour comes before LUT_3D_SIZE or LUT_1D_SIZE. Put the size first.");
    }
    Lut::Stage& first = curve_.points > 0 ? curve_ : cube_;
    if (keywords_.contains("domain_min")) first.least = domain_.least;
    if (keywords_.contains("domain_max")) first.most = domain_.most;
    for (const Lut::Stage& stage : {curve_, cube_}) {
      for (int channel = 0; channel < 3; ++channel) {
        if (stage.most.at(channel) - stage.least.at(channel) < kNarrowestDomain)
          fail("The domain or input range above is empty. Put its maximum above its minimum.");
      }
    }
  }

  void read_entry() {
    if (entries_.empty()) end_keywords();
    if (entries_.size() == expected())
      fail(text("There are more than the ", expected(),
                " colours that the size calls for. Correct the size."));
    entries_.push_back(numbers(3));
  }

  size_t line_number_ = 0;
  std::string_view rest_;
  std::set<std::string> keywords_;
  Lut::Stage curve_;
  Lut::Stage cube_;
  Lut::Stage domain_;
  std::vector<Lut::Color> entries_;
};

}  // namespace

void Lut::append_words(std::vector<uint32_t>& words) const {
  for (const Stage& stage : {curve_, cube_}) {
    LutStage packed{.points = stage.points};
    for (int channel = 0; channel < 3; ++channel) {
      const double gain =
          (stage.points - 1) / (double{stage.most.at(channel)} - stage.least.at(channel));
      packed.gain[channel] = static_cast<float>(gain);
      packed.bias[channel] = static_cast<float>(-gain * stage.least.at(channel));
    }
    append_as_words(words, std::span<const LutStage>(&packed, 1));
  }
  append_as_words(words, std::span(entries_));
}

LutPtr parse_cube(std::string_view contents) {
  return CubeParser().parse(contents);
}

LutPtr read_cube(const std::string& path) {
  const auto refuse = [&](const std::string& why) {
    return Error(Failure::settings, text("The lut \"", path, "\" cannot be used. ", why));
  };
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error) throw refuse(text(error.message(), ". Give the path of a .cube file."));
  if (size > Lut::kMostBytes)
    throw refuse(text("It is over the limit of ", Lut::kMostBytes / 1'000'000,
                      " MB. Export it with fewer points."));
  std::string contents(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(contents.data(), std::ssize(contents)))
    throw refuse("It cannot be read. Check its permissions.");
  try {
    return parse_cube(contents);
  } catch (const Error& mistake) {
    throw refuse(mistake.what());
  }
}

}  // namespace clvideo
