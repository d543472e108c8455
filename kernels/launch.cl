// What every kernel is given, and how a work-group finds its job. Options:
//   GROUP_SIZE
//   SOURCE_BITS, TARGET_BITS   of integer samples; any pass may read or write floats instead
//   TARGET_HALVES              the target's 16 bits are half floats
//   TEXEL_0..3                 samples in a texel of each input plane, or 0 if it is never an image

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("unroll")

#define TYPE_OF_8 uchar
#define TYPE_OF_16 ushort
#define SOURCE_TYPE JOIN(TYPE_OF_, SOURCE_BITS)
#define TARGET_TYPE JOIN(TYPE_OF_, TARGET_BITS)

typedef struct Window Window;
typedef global const struct JobArguments* Job;
typedef global const struct PassArguments* Pass;

// Images cannot be kept in variables, so all of them go to each function that reads.
#if TEXEL_3
#define EACH_IMAGE(f) f(0) f(1) f(2) f(3)
#define AND_IMAGES , image0, image1, image2, image3
#elif TEXEL_2
#define EACH_IMAGE(f) f(0) f(1) f(2)
#define AND_IMAGES , image0, image1, image2
#elif TEXEL_1
#define EACH_IMAGE(f) f(0) f(1)
#define AND_IMAGES , image0, image1
#elif TEXEL_0
#define EACH_IMAGE(f) f(0)
#define AND_IMAGES , image0
#else
#define EACH_IMAGE(f)
#define AND_IMAGES
#endif
#define IMAGE_PARAMETER(i) , read_only image2d_t image##i
#define WITH_IMAGES EACH_IMAGE(IMAGE_PARAMETER)

typedef struct {
  global uchar *input0, *input1, *input2, *input3, *output, *scratch;
} Memories;

typedef struct {
  Memories memories;
  global const uint* tables;
  Job job;
  Pass pass;
  int tile;  // of the job
} Work;

INLINE Work find_work(Memories memories, global const uint* tables, struct LaunchArguments launch) {
  int group = get_group_id(0);
  Job job = (Job)(tables + launch.jobs);
  for (int count = launch.job_count; count > 1; count -= count >> 1) {
    if (job[count >> 1].first_tile <= group) job += count >> 1;
  }
  Work work = {memories, tables, job, (Pass)(tables + launch.passes + job->pass),
               group - job->first_tile};
  return work;
}

// Every kernel has the same parameters, so that one piece of host code launches them all. A launch
// with no jobs makes a driver finish compiling.
// Only kernels say restrict: Oclgrind cannot run what it becomes in an inlined function.
#define KERNEL(name)                                                                          \
  kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void name(                   \
      global uchar* input0, global uchar* input1, global uchar* input2, global uchar* input3, \
      global uchar* output, global uchar* scratch, global const uint* restrict tables,        \
      struct LaunchArguments launch, local float16* tile_memory WITH_IMAGES)
#define BEGIN(work)                                                      \
  if (launch.job_count == 0) return;                                     \
  Memories memories = {input0, input1, input2, input3, output, scratch}; \
  Work work = find_work(memories, tables, launch)

// A job's samples, wherever they lie.
typedef struct {
  global uchar* memory;
  int form, step, shift, max;
  int4 offsets;
  Window window;
} Plane;

// Field by field, because NVIDIA's compiler copies a struct one byte at a time.
INLINE void set_window(Plane* plane, global const Window* window) {
  plane->window.offset = window->offset;
  plane->window.pitch = window->pitch;
  plane->window.x = window->x;
  plane->window.y = window->y;
  plane->window.row_step = window->row_step;
}

INLINE Plane plane_of(const Work* work, global const struct Samples* samples,
                      global const Window* window) {
  int index = samples->memory;
  Plane plane;
  // Choosing among the fields themselves would keep them in memory on AMD.
  Memories all = work->memories;
  plane.memory = index == kScratchMemory  ? all.scratch
                 : index == kOutputMemory ? all.output
                 : index == 0             ? all.input0
                 : index == 1             ? all.input1
                 : index == 2             ? all.input2
                                          : all.input3;
  plane.form = samples->form;
  plane.step = samples->step;
  plane.shift = samples->shift;
  plane.max = samples->max;
  plane.offsets = vload4(0, samples->offsets);
  set_window(&plane, window);
  return plane;
}

INLINE Plane source_of(const Work* work) {
  return plane_of(work, &work->pass->source, &work->job->source);
}

INLINE Plane target_of(const Work* work) {
  Plane plane = plane_of(work, &work->pass->target, &work->job->target);
  Memories all = work->memories;
  plane.memory = work->pass->target.memory == kOutputMemory ? all.output : all.scratch;
  return plane;
}

INLINE int row_of(const Plane* plane, int y) {
  return plane->window.y + y * plane->window.row_step;
}

INLINE ptrdiff_t row_pitch(const Plane* plane) {
  return (ptrdiff_t)plane->window.pitch * plane->window.row_step;
}

// The first sample of pixel (x, y).
#define PIXEL_AT(type, plane, column, row)                                           \
  ((global type*)(plane)->memory +                                                   \
   ((plane)->window.offset + (ptrdiff_t)row_of(plane, row) * (plane)->window.pitch + \
    ((plane)->window.x + (column)) * (plane)->step))

// The same samples, of the first channel only, in a form that takes fewer registers and less
// arithmetic. Images have no address to fold the window into.
INLINE Plane folded(Plane plane, size_t integer_bytes) {
  size_t bytes = plane.form == kFloats || plane.form == kWholeFloats ? 4 : integer_bytes;
  plane.memory += (PIXEL_AT(uchar, &plane, 0, 0) - plane.memory + plane.offsets.x) * bytes;
  plane.offsets = 0;
  plane.window.pitch *= plane.window.row_step;
  plane.window.offset = plane.window.x = plane.window.y = 0;
  plane.window.row_step = 1;
  return plane;
}

#define PICK(v, index) ((index) == 0 ? (v).x : (index) == 1 ? (v).y : (index) == 2 ? (v).z : (v).w)
