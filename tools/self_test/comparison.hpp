// Sends frames through an element, and holds each sample to the exact result.
#pragma once

#include "checks.hpp"

namespace clvideo::info {

struct Comparison {
  double largest_error = 0;  // in codes
  std::string faults;        // how many samples are over the limit, and where; or empty
};

// `properties` are added to the element's. Throws an Error if the element fails.
// Give each call its own seed, or freed memory could hold the right frames already.
Comparison compare(const Check& check, const std::string& properties, unsigned seed);

}  // namespace clvideo::info
