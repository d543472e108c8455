// Prints plans. Whatever a kernel is told appears, unless it is at its default.
#include <ostream>

#include "plan/accesses.hpp"

namespace clvideo {
namespace {

template <typename Values>
void print_list(std::ostream& out, const char* before, const Values& values) {
  for (const auto value : values) {
    out << before << value;
    before = ",";
  }
}

std::ostream& operator<<(std::ostream& out, const View& view) {
  const int bits = 8 * bytes_of(view.type);
  if (view.frame.is_scratch()) {
    out << "scratch(";
  } else {
    if (view.frame.input_index() > 0) out << "frame" << view.frame.input_index() << '.';
    out << (view.frame.is_input() ? "input" : "output") << view.plane << '(';
  }
  if (is_float(view.type)) {
    if (!view.frame.is_scratch()) out << "float" << bits << ", ";
  } else {
    out << view.depth;
    if (view.depth != bits && !view.frame.is_scratch())
      out << " of " << bits << " from " << view.shift;
    out << " bits, ";
  }
  print_list(out, "", std::span(view.offsets).first(view.channels));
  return out << " of " << view.step << ')';
}

std::ostream& operator<<(std::ostream& out, const Window& window) {
  out << window.x << ',' << window.y;
  if (window.row_step != 1) out << " every " << window.row_step << " rows";
  if (window.pitch != 0) out << " in " << window.offset << '/' << window.pitch;
  return out;
}

std::ostream& operator<<(std::ostream& out, const Box& box) {
  return out << box.width << 'x' << box.height << " at " << box.x << ',' << box.y;
}

// The middle output stands for the rest.
std::ostream& operator<<(std::ostream& out, const BlockTable& table) {
  constexpr size_t most_taps = 6;
  const Weights weights = table.weights();
  const int middle = weights.size() / 2;
  const std::span<const float> taps = weights.taps(middle);
  out << weights.window().begin << ".." << weights.window().end << " > " << weights.size()
      << " span " << table.span() << ", " << middle << " from " << weights.sources(middle).begin;
  if (taps.size() > most_taps) return out << " by " << taps.size() << " taps";
  print_list(out, " by ", taps);
  return out;
}

void print_channels(std::ostream& out, const char* name, const std::array<float, 4>& values,
                    float usual, const Pass& pass) {
  const auto used = std::span(values).first(pass.target.channels);
  if (std::ranges::count(used, usual) != std::ssize(used)) print_list(out, name, used);
}

void print_levels(std::ostream& out, const Levels& levels, const Pass& pass) {
  print_channels(out, " gain ", levels.gain, 1, pass);
  print_channels(out, " bias ", levels.bias, 0, pass);
}

void print_fields(std::ostream& out, const Summing& summing, const Pass& pass) {
  if (summing.premultiply) out << " premultiply " << summing.alpha;
  if (summing.unpremultiply) out << " unpremultiply " << summing.alpha;
  if (summing.transposed) out << " transposed";
  if (summing.dither) out << " dithered";
  print_levels(out, summing.levels, pass);
}

void print_fields(std::ostream& /*out*/, const Copy& /*copy*/, const Pass& /*pass*/) {}

void print_fields(std::ostream& /*out*/, const Unpack& /*unpack*/, const Pass& /*pass*/) {}

void print_fields(std::ostream& out, const Pack& pack, const Pass& /*pass*/) {
  out << " with " << pack.odd_fields << " odd fields";
}

void print_fields(std::ostream& out, const Fill& fill, const Pass& pass) {
  print_list(out, " with ", std::span(fill.codes).first(pass.target.channels));
}

void print_matrix(std::ostream& out, const ConvertColor::Matrix& matrix, size_t columns,
                  const Pass& pass) {
  if (matrix == ConvertColor::Matrix{}) return;
  for (size_t column = 0; column < columns; ++column) {
    print_list(out, column == 0 ? " by " : ";",
               std::span(matrix.columns).subspan(4 * column, pass.target.channels));
  }
  print_channels(out, " bias ", matrix.bias, 0, pass);
}

void print_fields(std::ostream& out, const Conversion& conversion, const Pass& pass) {
  size_t channels = 0;
  for (const View& source : pass.sources) channels += source.channels;
  print_matrix(out, conversion.matrix, channels, pass);
  if (const LutPtr& lut = conversion.lut)
    out << " looked up in " << lut->curve().points << " and " << lut->cube().points << " points";
  if (conversion.decode) out << " decoded, midway " << conversion.decode->midway();
  if (conversion.clips) out << " clipped";
  if (conversion.tone.scene_gain) out << " from scene light";
  if (conversion.tone.gain) out << " tone-mapped, midway " << conversion.tone.gain->midway();
  if (conversion.gamut != ConvertColor{}.gamut) print_list(out, " gamut ", conversion.gamut);
  if (conversion.encode) out << " encoded, midway " << conversion.encode->midway();
  print_matrix(out, conversion.last_matrix, 4, pass);
  if (conversion.dither) out << " dithered";
  if (const auto& limits = conversion.limits) {
    print_channels(out, " at least ", (*limits)[0], 0, pass);
    print_channels(out, " at most ", (*limits)[1], 1, pass);
  }
}

void print_fields(std::ostream& out, const Blend& blend, const Pass& pass) {
  print_fields(out, static_cast<const Conversion&>(blend), pass);
  if (blend.is_checkered) out << " checkered";
  if (blend.source_alpha != kNoChannel) out << " alpha " << blend.source_alpha;
  if (blend.opacity != 1) out << " opacity " << blend.opacity;
  if (blend.replaces) out << " replacing";
  if (blend.edges != Blend{}.edges) print_list(out, " edges ", blend.edges);
  if (blend.below) out << " over alpha " << blend.below->view;
}

void print_fields(std::ostream& out, const Deinterlace& deinterlace, const Pass& /*pass*/) {
  constexpr std::array methods{"bwdif", "yadif", "linear", "cubic"};
  out << ' ' << methods.at(static_cast<size_t>(deinterlace.method)) << " keeps field "
      << deinterlace.parity << " of " << deinterlace.height << " rows";
  print_list(out, " steps ", deinterlace.steps);
}

void print_fields(std::ostream& out, const DecodeResample& both, const Pass& pass) {
  print_fields(out, static_cast<const Conversion&>(both), pass);
  const Rect& area = both.decoded;
  out << " over " << area.x.size() << 'x' << area.y.size() << " at " << area.x.begin << ','
      << area.y.begin;
  if (both.chroma) out << " chroma x(" << *both.chroma.x << ") y(" << *both.chroma.y << ')';
  out << " then x(" << *both.filter.x << ") y(" << *both.filter.y << ')';
  if (both.transposed) out << " transposed";
}

void print_fields(std::ostream& out, const Cover& cover, const Pass& pass) {
  if (cover.unpremultiply >= 0) out << " unpremultiply " << cover.unpremultiply;
  print_levels(out, cover.levels, pass);
  out << " cell " << cover.cell;
  if (cover.feather != 0) out << " feather " << cover.feather;
}

void print_fields(std::ostream& out, const Fade& fade, const Pass& pass) {
  print_fields(out, static_cast<const Cover&>(fade), pass);
  out << " channels 0x" << std::hex << fade.channels << std::dec << " weights " << fade.weights;
}

void print_fields(std::ostream& out, const Recombine& recombine, const Pass& pass) {
  if (recombine.unpremultiply >= 0) out << " unpremultiply " << recombine.unpremultiply;
  print_levels(out, recombine.levels, pass);
}

void print_fields(std::ostream& /*out*/, const Job& /*job*/) {}

void print_fields(std::ostream& out, const Resample::Job& job) {
  out << " x(" << *job.x << ") y(" << *job.y << ')';
  if (job.x_fetches != nullptr)
    out << (job.x_fetches->is_wide() ? " wide" : " narrow") << " sample";
}

void print_fields(std::ostream& out, const Slide::Job& job) {
  out << " radius " << job.box.radius + job.box.end_weight << " in " << job.box.length;
}

void print_fields(std::ostream& out, const Cover::Job& job) {
  out << (job.ellipse ? " ellipse " : " rectangle ") << job.shape << " overlaps 0x" << std::hex
      << job.overlaps << std::dec;
  if (const Mask* mask = job.mask.mask.get())
    out << " mask " << mask->size().width << 'x' << mask->size().height << " on " << job.mask.area;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Plan& plan) {
  if (plan.passes.empty()) return out << "pass through\n";
  const std::streamsize precision = out.precision(5);
  for (const Pass& pass : plan.passes) {
    const auto print = [&](const auto& operation) {
      out << operation.kName;
      for (const View& source : pass.sources) out << ' ' << source;
      out << " > " << pass.target;
      print_fields(out, operation, pass);
      for (const auto& job : operation.jobs) {
        const Rect& area = job.area;
        out << "\n  " << area.x.size() << 'x' << area.y.size() << " at " << area.x.begin << ','
            << area.y.begin;
        const auto print_read = [&](const Access& access) {
          if (!access.is_write) out << " from " << access.window;
        };
        AccessLister(pass, print_read)(operation, job);
        out << " to " << job.target;
        print_fields(out, job);
      }
      out << '\n';
    };
    std::visit(print, pass.operation);
  }
  if (plan.scratch_samples > 0) out << plan.scratch_samples << " samples of scratch\n";
  out.precision(precision);
  return out;
}

}  // namespace clvideo
