#include "compute/stores/external_backing.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "compute/device/loader.hpp"

namespace clvideo {

ExternalBacking::ExternalBacking(DevicePtr device, int descriptor, size_t size)
    : device_(std::move(device)) {
  // An import that succeeds takes its descriptor over.
  const int given = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  if (given < 0) throw opencl_error(CL_OUT_OF_HOST_MEMORY, "copying a file descriptor");
  const std::array<cl_properties, 6> properties{
      ExternalMemory::kOpaqueDescriptor,
      static_cast<cl_properties>(given),
      ExternalMemory::kDeviceList,
      reinterpret_cast<cl_properties>(device_->handle()()),
      0,
      0};
  cl_int status = CL_SUCCESS;
  buffer_ = cl::Buffer(newer_calls().create_buffer_with_properties(
      device_->context()(), properties.data(), CL_MEM_READ_WRITE, size, nullptr, &status));
  if (status != CL_SUCCESS) close(given);
  check(status, "clCreateBufferWithProperties");
}

std::byte* ExternalBacking::open_on_host(HostAccess /*access*/) {
  throw_broken_invariant("external memory is never staged");
}

}  // namespace clvideo
