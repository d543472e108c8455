// clscale's caps: what it can make of them, and which it chooses.
#pragma once

#include <optional>

#include "elements/clscale/scale_properties.hpp"
#include "elements/clscale/size_fixation.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {

// What the properties, and the rotation tag, do to the picture's shape.
struct Reshaping {
  const ScaleProperties& settings;
  Orientation orientation;

  bool is_any() const;
  Size turned(Size size) const;
  // Whether the lines of interleaved fields change places, if they are not scaled.
  bool swaps_fields(const Rect& crop) const;
};

CapsPtr possible_caps(GstPadDirection direction, GstCaps* caps, const Reshaping& reshaping);

// Belongs to the streaming thread.
class ScaleCaps {
 public:
  void begin_stream() { first_guess_.reset(); }
  void note_input(const GstCaps* caps);
  // Untagged caps with the stream's first guess of colorimetry and siting written in.
  CapsPtr interpreted(GstCaps* input) const;

  // `last_output` may be null.
  CapsPtr fixate(GstPadDirection direction, GstCaps* caps, CapsPtr candidates,
                 const Reshaping& reshaping, GstCaps* last_output);
  // Whether the last choice could differ now.
  bool is_outdated(const Reshaping& reshaping) const;
  // What an output size was before size-multiple rounded it.
  Size unrounded(Size output) const { return output == size_.rounded ? size_.exact : output; }

 private:
  struct Choices {
    bool transposed = false;
    bool fills_borders = false;
    bool tone_map = true;
    int size_multiple = 1;
    std::pair<bool, bool> crops_to_caps;

    static Choices of(const Reshaping& reshaping);
    bool operator==(const Choices&) const = default;
  };

  std::optional<GstVideoInfo> first_guess_;
  Choices chosen_by_;
  Size cropped_away_;
  bool size_is_given_ = false;
  FixedSize size_;
};

}  // namespace clvideo
