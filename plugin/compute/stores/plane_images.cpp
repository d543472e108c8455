#include "compute/stores/plane_images.hpp"

#include "base/text.hpp"

namespace clvideo {
namespace {

// Only 8-bit samples are normalised, for the sampler's blend. Integers keep every bit of the rest.
cl::ImageFormat format_for(int texel, const PlaneShape& shape) {
  const std::array<cl_channel_order, 3> orders{CL_R, CL_RG, CL_RGBA};
  const std::array<cl_channel_type, 3> types{
      static_cast<cl_channel_type>(shape.raw ? CL_UNSIGNED_INT8 : CL_UNORM_INT8), CL_UNSIGNED_INT16,
      CL_UNSIGNED_INT32};
  return {orders.at(texel / 2), types.at(bytes_of(shape.type) / 2)};
}

// CL_RG is optional. Without it, each sample is a texel of its own.
std::optional<int> texel_for(const Device& device, const PlaneShape& shape) {
  for (const int texel : {shape.texel, 1}) {
    if (device.reads_images_of(format_for(texel, shape))) return texel;
  }
  return std::nullopt;
}

std::array<size_t, 3> region_of(const PlaneImage& image, const PlaneShape& shape) {
  return {static_cast<size_t>(shape.row_samples / image.texel), static_cast<size_t>(shape.rows), 1};
}

}  // namespace

std::optional<std::string> obstacle_to_images(const Device& device,
                                              std::span<const PlaneShape> shapes) {
  const DeviceInfo& info = device.info();
  if (!info.images) return text(info.name, " has no image support");
  for (const PlaneShape& shape : shapes) {
    const std::optional<int> texel = texel_for(device, shape);
    if (!texel) {
      return text(info.name, " has no image format for ", shape.texel, " channels of ",
                  8 * bytes_of(shape.type), " bits");
    }
    const int width = shape.row_samples / *texel;
    if (width > info.largest_image.width || shape.rows > info.largest_image.height) {
      return text("a plane of ", width, "x", shape.rows, " is past the image limit of ",
                  info.largest_image.width, "x", info.largest_image.height, " on ", info.name);
    }
  }
  return std::nullopt;
}

// A kernel loads four samples from a buffer at once, but from an image only one texel. Ragged rows
// are slow to upload, which matters once the bus is the limit.
bool are_slow_as_images(const DeviceInfo& device, std::span<const PlaneShape> shapes) {
  constexpr size_t large_plane = size_t{1} << 20;
  return device.quirks.prefers_buffers && std::ranges::any_of(shapes, [](const PlaneShape& shape) {
           return shape.texel < 4 ||
                  (shape.row_bytes() % 128 != 0 && shape.row_bytes() * shape.rows >= large_plane);
         });
}

Texels texels_for(const Device& device, std::span<const PlaneShape> shapes) {
  Texels texels{};
  for (size_t plane = 0; plane < shapes.size(); ++plane)
    texels.at(plane) = texel_for(device, shapes[plane]).value_or(1);
  return texels;
}

bool kernels_can_write_images(const Device& device, std::span<const PlaneShape> shapes) {
  return std::ranges::all_of(shapes, [&](const PlaneShape& shape) {
    return device.writes_images_of(format_for(texel_for(device, shape).value_or(1), shape));
  });
}

PlaneImages make_images(const Device& device, std::span<const PlaneLayout> planes) {
  static std::atomic<uint64_t> last_id = 0;
  PlaneImages images;
  for (const PlaneLayout& plane : planes) {
    const PlaneShape& shape = plane.shape;
    const int texel = texel_for(device, shape).value_or(1);
    const cl::ImageFormat format = format_for(texel, shape);
    const cl_mem_flags access =
        device.writes_images_of(format) ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    images.push_back(
        {cl::Image2D(device.context(), access, format, shape.row_samples / texel, shape.rows),
         texel, plane, ++last_id});
  }
  return images;
}

void enqueue_image_upload(const cl::CommandQueue& queue, const PlaneImage& to,
                          const std::byte* from, const PlaneLayout& layout, cl::Event* done) {
  queue.enqueueWriteImage(to.image, CL_FALSE, {}, region_of(to, layout.shape), layout.stride, 0,
                          from + layout.offset, nullptr, done);
}

void enqueue_image_download(const cl::CommandQueue& queue, const PlaneImage& from, std::byte* to,
                            const PlaneLayout& layout, cl::Event* done) {
  queue.enqueueReadImage(from.image, CL_FALSE, {}, region_of(from, layout.shape), layout.stride, 0,
                         to + layout.offset, nullptr, done);
}

}  // namespace clvideo
