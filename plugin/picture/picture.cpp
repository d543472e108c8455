#include "picture/picture.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace clvideo {

Size PixelFormat::subsampling() const {
  return components[1] ? Size{components[1]->sub_x, components[1]->sub_y} : Size{1, 1};
}

Size Picture::samples(const Component& component) const {
  const int rows = is_one_field() ? divide_up(size.height, 2) : size.height;
  return {divide_up(size.width, component.sub_x), divide_up(rows, component.sub_y)};
}

Size Picture::alignment() const {
  const Size chroma = format.subsampling();
  return {chroma.width, chroma.height * (scan == Scan::progressive ? 1 : 2)};
}

std::vector<PlaneShape> plane_shapes(const Picture& picture) {
  std::vector<PlaneShape> shapes;
  for (const auto& component : picture.format.components) {
    if (!component) continue;
    shapes.resize(std::max<size_t>(shapes.size(), component->plane + 1));
    PlaneShape& shape = shapes[component->plane];
    const int texel = component->step == 2 || component->step == 4 ? component->step : 1;
    shape.texel = shape.rows == 0 || shape.texel == texel ? texel : 1;
    const Size samples = picture.samples(*component);
    shape.row_samples = std::max(shape.row_samples, samples.width * component->step);
    shape.rows = samples.height + (picture.has_spare_row(*component) ? 1 : 0);
    shape.type = picture.format.type;
  }
  return shapes;
}

void check_frame_size(Size size) {
  constexpr int64_t max_pixels = int64_t{1} << 28;
  if (std::min(size.width, size.height) < 1 || std::max(size.width, size.height) > kMaxSide) {
    throw Error(Failure::unsupported,
                text("A frame of ", size.width, "x", size.height,
                     " is past the limit: use a width and height from 1 to ", kMaxSide, "."));
  }
  if (Rect::of(size).area() > max_pixels) {
    throw Error(Failure::unsupported,
                text("A frame of ", size.width, "x", size.height, " is over the limit of 2^28 (",
                     max_pixels, ") pixels. Use a smaller size."));
  }
}

}  // namespace clvideo
