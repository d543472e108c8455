#pragma once

#include "elements/common/properties.hpp"
#include "plan/plan.hpp"

namespace clvideo {

// Numbered as deinterlace numbers them.
enum class KeptFields { all, top, bottom };
enum class DeinterlaceMode { automatic, interlaced, disabled };
enum class FirstField { automatic, top, bottom };

struct DeinterlaceProperties final : Settings {
  static std::vector<GParamSpec*> specs();
  static std::unique_ptr<Settings> read(const Properties::Reader& read);

  Deinterlace::Method method = Deinterlace::Method::bwdif;
  KeptFields fields = KeptFields::all;
  DeinterlaceMode mode = DeinterlaceMode::automatic;
  FirstField first = FirstField::automatic;
};

}  // namespace clvideo
