/* The clvideo library: shares a device, frames and kernels between an application and the elements.
 *
 * Call gst_init() first. Every function is safe from any thread. Errors are in GStreamer's own
 * domains. SPDX-License-Identifier: LGPL-2.1-or-later
 */
#ifndef GST_CLVIDEO_H
#define GST_CLVIDEO_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>
#include <gst/gst.h>
#include <gst/video/video.h>

G_BEGIN_DECLS
#pragma GCC visibility push(default)

#define GST_CAPS_FEATURE_MEMORY_CL_MEMORY "memory:CLMemory"
#define GST_CLVIDEO_CONTEXT_TYPE "gst.clvideo.context"

/* Registers the elements. Only a program that does without the plugin file needs to call it, with
 * NULL; one that is linked statically, for example. */
gboolean gst_clvideo_register_elements(GstPlugin* plugin);

/* ---- Contexts. Release one with gst_object_unref(). ---- */

#define GST_CLVIDEO_TYPE_CONTEXT (gst_clvideo_context_get_type())
G_DECLARE_FINAL_TYPE(GstClvideoContext, gst_clvideo_context, GST_CLVIDEO, CONTEXT, GstObject)

/* `device` is as the elements' property, or NULL for its default. */
GstClvideoContext* gst_clvideo_context_new(const gchar* device, GError** error);
/* Retains the application's own context. */
GstClvideoContext* gst_clvideo_context_new_wrapped(cl_context context, cl_device_id device,
                                                   GError** error);
/* The context of a clvideo element, or of a pipeline that has one, from PAUSED on. */
GstClvideoContext* gst_clvideo_context_from_element(GstElement* element, GError** error);
/* For gst_element_set_context() on a pipeline, before it starts. Release with gst_context_unref().
 */
GstContext* gst_clvideo_context_to_gst_context(GstClvideoContext* context);

/* These live as long as the context. */
cl_context gst_clvideo_context_get_cl_context(GstClvideoContext* context);
cl_device_id gst_clvideo_context_get_cl_device(GstClvideoContext* context);
const gchar* gst_clvideo_context_get_device_name(GstClvideoContext* context);

/* ---- Frames over the application's pixels. A frame is a GstBuffer: push it, map it, unref it.
 * ---- */

typedef enum {
  GST_CLVIDEO_FRAME_NONE,   /* the buffer is not such a frame */
  GST_CLVIDEO_FRAME_SHARED, /* host and device use the pixels where they are */
  GST_CLVIDEO_FRAME_DEVICE  /* the pixels were copied to images on the device */
} GstClvideoFrameMode;

typedef enum {
  GST_CLVIDEO_FRAME_FLAG_NONE = 0,
  GST_CLVIDEO_FRAME_FLAG_COPY_BACK = 1 /* on release, as gst_clvideo_frame_copy_back() does */
} GstClvideoFrameFlags;

/* `info` gives the format, size, strides and plane offsets of `pixels`.
 *
 * SHARED needs a device that shares the host's memory, and pixels aligned to 4096 that no other
 * frame holds; otherwise the frame becomes DEVICE. While a shared frame lives, touch its pixels
 * only between gst_buffer_map() and gst_buffer_unmap().
 *
 * Once the last reference is gone and the last kernel has ended, `released` is called with
 * `user_data`, on any thread, and the pixels are the application's again. It may be NULL, and is
 * not called if this function fails. */
GstBuffer* gst_clvideo_frame_new(GstClvideoContext* context, gpointer pixels,
                                 const GstVideoInfo* info, GstClvideoFrameMode mode,
                                 GstClvideoFrameFlags flags, GDestroyNotify released,
                                 gpointer user_data, GError** error);

/* The same for data that is not video. `element_size` is 1, 2, 4, 8 or 16 bytes; as an image, an
 * element is one texel of unsigned integers: R8, R16, R32, RGBA16 or RGBA32. */
GstBuffer* gst_clvideo_frame_new_raw(GstClvideoContext* context, gpointer pixels, guint width,
                                     guint height, gsize stride, guint element_size,
                                     GstClvideoFrameMode mode, GstClvideoFrameFlags flags,
                                     GDestroyNotify released, gpointer user_data, GError** error);

GstClvideoFrameMode gst_clvideo_frame_get_mode(GstBuffer* frame);

/* Waits for the kernels that write the frame, and brings the application's pixels up to date. */
gboolean gst_clvideo_frame_copy_back(GstBuffer* frame, GError** error);

/* ---- The application's own kernels on a memory:CLMemory buffer or a frame. ---- */

typedef struct {
  /* One of these three is set. */
  gpointer svm;
  cl_mem buffer;
  cl_mem images[GST_VIDEO_MAX_PLANES]; /* DEVICE frames only; one for each plane */

  /* Each plane's place in `svm` or `buffer`, in bytes. */
  gsize offset[GST_VIDEO_MAX_PLANES];
  gint stride[GST_VIDEO_MAX_PLANES];

  /* Kernels on other queues wait for this. The queue given to begin already does. */
  cl_event ready;

  gpointer reserved[8];
} GstClvideoAccess;

/* Lends the buffer's memory to kernels on `queue`, which belongs to the buffer's context. It does
 * not wait for the device. `flags` is GST_MAP_READ, or GST_MAP_READWRITE for a writable buffer.
 * Reads on the device may overlap a read-only access. Every other user waits for
 * gst_clvideo_access_end(), so call that as soon as the work is enqueued. */
gboolean gst_clvideo_access_begin(GstBuffer* buffer, cl_command_queue queue, GstMapFlags flags,
                                  GstClvideoAccess* access, GError** error);

/* Later users of the buffer, and its release, wait for `done` or, if that is NULL, for all that is
 * on the queue now. The access ends even if this fails. */
gboolean gst_clvideo_access_end(GstClvideoAccess* access, cl_event done, GError** error);

/* ---- Batches for a model, from a file or a URI. ---- */

typedef struct GstClvideoTensors GstClvideoTensors;

typedef struct {
  GstClockTime time; /* in the source */
  gint source_width; /* of the upright frame */
  gint source_height;
  /* Position (x, y) of the item lies at ([0] x + [1] y + [2], [3] x + [4] y + [5]) in that frame.
   */
  gdouble to_source[6];
} GstClvideoItem;

typedef struct {
  gpointer data; /* dense, and complete; a CUdeviceptr if `is_cuda` */
  gboolean is_cuda;
  const gchar* type;           /* "float32", "float16" or "uint8" */
  guint shape[4];              /* outermost first, so the first is the count of items */
  const GstClvideoItem* items; /* one for each */
} GstClvideoBatch;

/* Starts to decode `source`, a path or a URI. It calls gst_init() if need be. `settings` is NULL,
 * or a list of cltensor's properties such as "width=224" that ends in NULL. With "device=cuda" the
 * batches are in CUDA memory, in the primary context of the first GPU. */
GstClvideoTensors* gst_clvideo_tensors_open(const gchar* source, const gchar* const* settings,
                                            GError** error);
/* NULL after an error, at the end, or when `timeout` is up. That may be GST_CLOCK_TIME_NONE. */
GstClvideoBatch* gst_clvideo_tensors_pull(GstClvideoTensors* tensors, GstClockTime timeout,
                                          GError** error);
/* TRUE once a pull has met the end or an error. */
gboolean gst_clvideo_tensors_has_ended(GstClvideoTensors* tensors);
/* No pull may be under way. The batches that were pulled stay valid. */
void gst_clvideo_tensors_close(GstClvideoTensors* tensors);
/* Work that is on CUDA's default stream by now may still read the batch. */
void gst_clvideo_batch_free(GstClvideoBatch* batch);

#pragma GCC visibility pop
G_END_DECLS

#endif
