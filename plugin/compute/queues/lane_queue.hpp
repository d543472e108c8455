#pragma once

#include <set>

#include "compute/stores/backing.hpp"

namespace clvideo {

// A lane's in-order queue, on which the next element may go on with the frame.
//
// On NVIDIA's driver a launch takes twice as long if its program last ran with other images. So a
// program that reads this queue's uploads is given them also where it reads none.
struct LaneQueue : cl::CommandQueue {
  using cl::CommandQueue::CommandQueue;

  // Only whoever enqueues a frame touches these.
  PlaneImages uploaded_images;
  std::set<cl_program> image_readers;
};

}  // namespace clvideo
