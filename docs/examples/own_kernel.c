/* Runs the application's own kernel on clscale's output, which never leaves the device. */
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS /* for devices that have only OpenCL 1.2 */
#include <gst/app/app.h>
#include <gst/clvideo/clvideo.h>
#include <stdlib.h>

enum { WIDTH = 160, HEIGHT = 120 };

static const char* kernel_source =
    "kernel void sum_rows(global const uchar* pixels, uint offset, int stride, int width,"
    "                     global uint* sums) {"
    "  int y = get_global_id(0);"
    "  sums[y] = 0;"
    "  for (int x = 0; x < width; ++x) sums[y] += pixels[offset + y * stride + x];"
    "}";

static GError* error;

static void require(gboolean succeeded, const char* step) {
  if (succeeded) return;
  g_printerr("Could not %s. %s\n", step, error != NULL ? error->message : "");
  exit(EXIT_FAILURE);
}

static void sum_rows(GstClvideoContext* context, GstBuffer* frame, cl_uint sums[HEIGHT]) {
  cl_context opencl = gst_clvideo_context_get_cl_context(context);
  cl_device_id device = gst_clvideo_context_get_cl_device(context);
  cl_command_queue queue = clCreateCommandQueue(opencl, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(opencl, 1, &kernel_source, NULL, NULL);
  require(clBuildProgram(program, 1, &device, "", NULL, NULL) == CL_SUCCESS, "build the kernel");
  cl_kernel kernel = clCreateKernel(program, "sum_rows", NULL);
  cl_mem result = clCreateBuffer(opencl, CL_MEM_READ_WRITE, HEIGHT * sizeof *sums, NULL, NULL);

  /* This does not wait for clscale's kernel; it makes the queue wait. */
  GstClvideoAccess access;
  require(gst_clvideo_access_begin(frame, queue, GST_MAP_READ, &access, &error), "use the frame");
  if (access.svm != NULL) {
    clSetKernelArgSVMPointer(kernel, 0, access.svm);
  } else {
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &access.buffer);
  }
  clSetKernelArg(kernel, 1, sizeof(cl_uint), &(cl_uint){access.offset[0]});
  clSetKernelArg(kernel, 2, sizeof(cl_int), &access.stride[0]);
  clSetKernelArg(kernel, 3, sizeof(cl_int), &(cl_int){WIDTH});
  clSetKernelArg(kernel, 4, sizeof(cl_mem), &result);
  cl_int status =
      clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){HEIGHT}, NULL, 0, NULL, NULL);
  require(gst_clvideo_access_end(&access, NULL, &error) && status == CL_SUCCESS, "run the kernel");

  status =
      clEnqueueReadBuffer(queue, result, CL_TRUE, 0, HEIGHT * sizeof *sums, sums, 0, NULL, NULL);
  require(status == CL_SUCCESS, "read the sums");
  clReleaseMemObject(result);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
}

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  /* With this, the program needs no plugin file, and can be linked statically. */
  gst_clvideo_register_elements(NULL);
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "videotestsrc pattern=ball num-buffers=1 ! video/x-raw,format=GRAY8,width=640,height=480 ! "
      "clscale ! video/x-raw(memory:CLMemory),width=160,height=120 ! appsink name=sink",
      &error);
  require(error == NULL, "make the pipeline");
  require(gst_element_set_state(pipeline, GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE,
          "start; gst-clvideo-info says why");
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  g_autoptr(GstSample) sample = gst_app_sink_try_pull_sample(GST_APP_SINK(sink), 60 * GST_SECOND);
  require(sample != NULL, "pull a frame");
  g_autoptr(GstClvideoContext) context = gst_clvideo_context_from_element(pipeline, &error);
  require(context != NULL, "get the pipeline's context");

  GstBuffer* frame = gst_sample_get_buffer(sample);
  cl_uint sums[HEIGHT];
  sum_rows(context, frame, sums);

  /* Mapping brings the frame to the host, here only to check the sums. */
  const GstVideoMeta* layout = gst_buffer_get_video_meta(frame);
  GstMapInfo map;
  require(gst_buffer_map(frame, &map, GST_MAP_READ), "map the frame");
  int brightest = 0;
  for (int y = 0; y < HEIGHT; ++y) {
    cl_uint sum = 0;
    for (int x = 0; x < WIDTH; ++x)
      sum += map.data[layout->offset[0] + (gsize)y * layout->stride[0] + x];
    require(sum == sums[y], "match the kernel's sums");
    if (sums[y] > sums[brightest]) brightest = y;
  }
  gst_buffer_unmap(frame, &map);
  require(sums[brightest] > sums[0], "find the ball");
  g_print("%s finds the ball in row %d\n", gst_clvideo_context_get_device_name(context), brightest);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return EXIT_SUCCESS;
}
