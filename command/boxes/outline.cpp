#include "boxes/outline.hpp"

#include <array>

namespace clvideo::command {
namespace {

struct Ink {
  std::array<uint8_t, 3> rgb;
  std::array<uint8_t, 3> yuv;
};

constexpr Ink kBlack{{0, 0, 0}, {16, 128, 128}};
constexpr std::array<Ink, 5> kInks{{{{255, 160, 0}, {161, 48, 176}},
                                    {{255, 255, 0}, {219, 16, 138}},
                                    {{0, 255, 255}, {188, 154, 16}},
                                    {{0, 255, 0}, {173, 42, 26}},
                                    {{255, 128, 255}, {157, 171, 179}}}};
// An octal digit for each of a numeral's five rows of three dots.
constexpr std::array kNumerals{075557, 026227, 071747, 071717, 055711,
                               074717, 074757, 071111, 075757, 075717};

void paint(AVFrame& frame, Rect area, const Ink& ink) {
  area = area.within(Rect::of({frame.width, frame.height}));
  for (ptrdiff_t y = area.y.begin; y < area.y.end; ++y) {
    for (ptrdiff_t x = area.x.begin; x < area.x.end; ++x) {
      for (int c = 0; c < 3; ++c) {
        const int halved = c > 0 ? 1 : 0;
        if (frame.format == AV_PIX_FMT_RGB24) {
          frame.data[0][y * frame.linesize[0] + 3 * x + c] = ink.rgb.at(c);
        } else {
          frame.data[c][(y >> halved) * frame.linesize[c] + (x >> halved)] = ink.yuv.at(c);
        }
      }
    }
  }
}

}  // namespace

void draw_outline(AVFrame& frame, const Rect& area, int64_t id) {
  const Ink& ink = kInks.at(id % kInks.size());
  const int dot = std::max(2, std::min(frame.width, frame.height) / 120);
  for (const Rect& side : area.grown(dot).around(area)) paint(frame, side, ink);
  const std::string digits = std::to_string(id);
  const Size size{(4 * static_cast<int>(digits.size()) + 1) * dot, 7 * dot};
  const Position corner{std::max(0, std::min(area.x.begin - dot, frame.width - size.width)),
                        std::max(0, area.y.begin - size.height)};
  paint(frame, Rect::at(corner, size), ink);
  for (int place = 0; place < std::ssize(digits); ++place) {
    for (int bit = 0; bit < 15; ++bit) {
      if ((kNumerals.at(digits[place] - '0') >> (14 - bit) & 1) == 0) continue;
      paint(frame,
            Rect::at({corner.x + (4 * place + 1 + bit % 3) * dot, corner.y + (1 + bit / 3) * dot},
                     {dot, dot}),
            kBlack);
    }
  }
}

}  // namespace clvideo::command
