// The text of the `roi` property.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace clvideo {

// A slip in typing must not leave a face in the clear, so this is as lenient as can be.
class RoiTypes {
 public:
  RoiTypes() = default;
  explicit RoiTypes(std::string typed);

  const std::string& typed() const { return typed_; }
  bool empty() const { return wanted_.empty(); }
  bool selects(const char* type) const;
  // An item that may be a slip for this type.
  std::optional<std::string> near_miss(const char* type) const;

 private:
  std::string typed_;
  std::vector<std::string> wanted_;
};

}  // namespace clvideo
