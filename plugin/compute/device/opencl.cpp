#include "compute/device/opencl.hpp"

#include "base/text.hpp"

namespace clvideo {

Error opencl_error(cl_int code, std::string_view call) {
  if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY ||
      code == CL_INVALID_BUFFER_SIZE) {
    return {Failure::no_memory,
            text("OpenCL ran out of memory (", call, " gave ", code,
                 "). Use smaller frames or shorter queues, or free memory on the device.")};
  }
  return {
      Failure::device,
      text("The OpenCL device failed (", call, " gave ", code,
           "). Restart the pipeline; if it fails again, run gst-clvideo-info to test the driver,"
           " or try another device or memory-path.")};
}

void check(cl_int code, const char* call) {
  if (code != CL_SUCCESS) throw cl::Error(code, call);
}

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const cl::Error& error) {
    return opencl_error(error.err(), error.what());
  } catch (const std::bad_alloc&) {
    return {Failure::no_memory,
            "The host ran out of memory. Use smaller frames or shorter queues."};
  } catch (const std::exception& error) {
    return {Failure::device, text("Internal error: ", error.what(), ". Please report it.")};
  } catch (...) {
    return {Failure::device, "The OpenCL driver threw an exception. Try another device."};
  }
}

}  // namespace clvideo
