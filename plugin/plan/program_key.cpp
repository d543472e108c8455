#include "plan/program_key.hpp"

#include "plan/text.hpp"

namespace clvideo {
namespace {

struct ViewMacros {
  const char *bits, *channels, *step, *dense;
  std::array<const char*, 4> offsets;
};

constexpr ViewMacros kSourceMacros{"SOURCE_BITS",
                                   "SOURCE_CHANNELS",
                                   "SOURCE_STEP",
                                   "SOURCE_DENSE",
                                   {"SOURCE_0", "SOURCE_1", "SOURCE_2", "SOURCE_3"}};
constexpr ViewMacros kTargetMacros{"TARGET_BITS",
                                   "TARGET_CHANNELS",
                                   "TARGET_STEP",
                                   "TARGET_DENSE",
                                   {"TARGET_0", "TARGET_1", "TARGET_2", "TARGET_3"}};

bool fills_its_pixel(const View& view) {
  return view.channels == view.step && view.step != 3;
}

bool is_in_order(const View& view) {
  for (int channel = 0; channel < view.channels; ++channel) {
    if (view.offsets.at(channel) != channel) return false;
  }
  return true;
}

void define_view(ProgramKey& key, const ViewMacros& macros, const View& view, bool dense) {
  key.define(macros.bits, 8 * view.sample_bytes);
  key.define(macros.channels, view.channels);
  key.define(macros.step, view.step);
  key.define(macros.dense, dense ? 1 : 0);
  for (size_t channel = 0; channel < view.offsets.size(); ++channel)
    key.define(macros.offsets.at(channel), view.offsets.at(channel));
}

void define_fields(ProgramKey& key, const Resample& resampling) {
  key.define("PREMULTIPLY", resampling.premultiply);
  key.define("UNPREMULTIPLY", resampling.unpremultiply);
  key.define("DITHER", resampling.dither ? 1 : 0);
  key.define("TRANSPOSED", resampling.transposed ? 1 : 0);
}

void define_fields(ProgramKey& /*key*/, const Copy& /*copy*/) {}

void define_fields(ProgramKey& /*key*/, const Fill& /*fill*/) {}

void define_fields(ProgramKey& /*key*/, const Unpack& /*unpack*/) {}

void define_fields(ProgramKey& /*key*/, const Pack& /*pack*/) {}

void define_fields(ProgramKey& key, const Mix& mix) {
  key.define("DITHER", mix.dither ? 1 : 0);
}

void define_fields(ProgramKey& key, const Composite& composite) {
  key.define("UNPREMULTIPLY", composite.unpremultiply);
}

}  // namespace

ProgramKey::ProgramKey(const Pass& pass) {
  macros_.reserve(32);
  // Kernels have a source parameter even if they read none.
  const View source = pass.sources.empty() ? View{} : pass.sources[0];
  define("SOURCES", static_cast<int>(pass.sources.size()));
  define_view(*this, kSourceMacros, source, fills_its_pixel(source) && is_in_order(source));
  define_view(*this, kTargetMacros, pass.target, fills_its_pixel(pass.target));
  const auto add = [&](const auto& operation) {
    operation_ = operation.kName;
    define_fields(*this, operation);
  };
  std::visit(add, pass.operation);
}

std::string ProgramKey::options() const {
  std::string options = "-w -cl-mad-enable -cl-denorms-are-zero -cl-finite-math-only";
  for (const auto& [macro, value] : macros_) options += text(" -D", macro, "=", value);
  return options;
}

size_t ProgramKey::Hash::operator()(const ProgramKey& key) const {
  size_t hash = key.macros_.size();
  for (const auto& [macro, value] : key.macros_) hash = 31 * hash + value;
  return hash;
}

}  // namespace clvideo
