#include "compute/launch/compiler.hpp"

#include "base/text.hpp"

namespace clvideo {

cl::Program compile(const Device& device, const char* name, const std::string& source,
                    const std::string& options) {
  cl::Program program(device.context(), source);
  const cl_int status =
      clBuildProgram(program(), 1, &device.handle()(), options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    throw Error(Failure::build,
                text("The OpenCL compiler for ", device.info().name, " failed to build ", name,
                     ". Check that its cache is writable, update the driver, or choose another "
                     "device. The build log is in the debug details."),
                text(options, "\n", program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.handle())));
  }
  check(status, "clBuildProgram");
  return program;
}

}  // namespace clvideo
