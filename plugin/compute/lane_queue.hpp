#pragma once

#include <atomic>
#include <set>
#include <vector>

#include "compute/stores/backing.hpp"

namespace clvideo {

// A lane's in-order queue, on which the next element may go on with the frame.
//
// On NVIDIA's driver a launch takes twice as long if its program last ran with other images. So a
// program that reads this queue's uploads is given them also where it reads none.
struct LaneQueue : cl::CommandQueue {
  using cl::CommandQueue::CommandQueue;

  // Frames that are in the SubmissionLine for this queue and have not begun. It may count too few.
  std::atomic<int> frames_in_line = 0;

  // These are for whoever has the line.
  std::vector<Fence*> open_fences;  // which are to end with the next frame
  PlaneImages uploaded_images;
  std::set<cl_program> image_readers;
};

}  // namespace clvideo
