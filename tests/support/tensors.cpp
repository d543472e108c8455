#include "support/tensors.hpp"

#include <cmath>
#include <cstring>
#include <sstream>

namespace clvideo::test {
namespace {

double value_at(const uint8_t* values, size_t index, const std::string& type) {
  if (type == "uint8") return values[index];
  if (type == "float32") {
    float value = 0;
    std::memcpy(&value, values + 4 * index, 4);
    return value;
  }
  const int bits = values[2 * index] | values[2 * index + 1] << 8;
  const int exponent = bits >> 10 & 31;
  return (bits >= 0x8000 ? -1 : 1) *
         std::ldexp((bits & 1023) + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
}

}  // namespace

std::string TensorForm::element() const {
  std::ostringstream words;
  words << "cltensor width=" << width << " height=" << height << " layout=" << layout
        << " type=" << type << " channels=" << channels << " mean=" << mean[0] << ',' << mean[1]
        << ',' << mean[2] << " std=" << deviation[0] << ',' << deviation[1] << ',' << deviation[2];
  return words.str();
}

GstVideoInfo TensorForm::picture() const {
  return info_for(channels == "gray" ? raw_caps("GRAY8", width, height)
                                     : raw_caps("RGB", width, height));
}

size_t TensorForm::item_bytes() const {
  return size_t{1} * width * height * (channels == "gray" ? 1 : 3) *
         (type == "uint8" ? 1 : std::stoi(type.substr(5)) / 8);
}

testing::AssertionResult TensorForm::holds(const std::vector<uint8_t>& batch, int slot,
                                           const Image& exact, double codes) const {
  if (batch.size() < (slot + 1) * item_bytes())
    return testing::AssertionFailure() << "The batch has only " << batch.size() << " bytes.";
  const int count = channels == "gray" ? 1 : 3;
  for (int place = 0; place < count; ++place) {
    const Samples& samples = exact.components.at(channels == "bgr" ? 2 - place : place);
    for (int pixel = 0; pixel < width * height; ++pixel) {
      const int index = layout == "nchw" ? place * width * height + pixel : pixel * count + place;
      const double value = value_at(&batch[slot * item_bytes()], index, type);
      const double to_codes = 255 * deviation.at(place);
      const double code = type == "uint8" ? value : value * to_codes + 255 * mean.at(place);
      const double rounding =
          type == "uint8" ? 0.5 : (type == "float16" ? std::abs(value) / 2048 * to_codes : 0);
      if (!(std::abs(code - std::clamp(samples.values[pixel], 0.0, 255.0)) <= codes + rounding)) {
        return testing::AssertionFailure()
               << element() << ": slot " << slot << ", channel " << place << " at " << pixel % width
               << ',' << pixel / width << " is " << code << ", not " << samples.values[pixel];
      }
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace clvideo::test
