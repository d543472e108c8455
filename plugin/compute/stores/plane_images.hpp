// Planes as image2d_t.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "compute/stores/backing.hpp"

namespace clvideo {

// Why the device cannot hold these planes in images, if it cannot.
std::optional<std::string> obstacle_to_images(const Device& device,
                                              std::span<const PlaneShape> shapes);
// Whether buffers would get such frames across the bus sooner.
bool are_slow_as_images(const DeviceInfo& device, std::span<const PlaneShape> shapes);
// These three are for planes that have no obstacle.
Texels texels_for(const Device& device, std::span<const PlaneShape> shapes);
bool kernels_can_write_images(const Device& device, std::span<const PlaneShape> shapes);
PlaneImages make_images(const Device& device, std::span<const PlaneLayout> planes);

void enqueue_image_upload(const cl::CommandQueue& queue, const PlaneImage& to,
                          const std::byte* from, const PlaneLayout& layout, cl::Event* done);
void enqueue_image_download(const cl::CommandQueue& queue, const PlaneImage& from, std::byte* to,
                            const PlaneLayout& layout, cl::Event* done);

}  // namespace clvideo
