// What each operation reads and writes. The bounds check and the scheduler both go by this alone.
#pragma once

#include <span>

#include "plan/plan.hpp"

namespace clvideo {

struct Access {
  const View& view;
  const Window& window;
  Rect area;  // in the window's coordinates
  bool is_write;
};

// Has one function for each operation, which tells `visit` of one job's accesses: the reads in the
// order of the pass's sources, and then the writes.
template <typename Visit>
class AccessLister {
 public:
  AccessLister(const Pass& pass, const Visit& visit) : pass_(pass), visit_(visit) {}

  // There is no default, so a new operation does not compile until it has stated its own.
  template <typename Operation, typename AnyJob>
  void operator()(const Operation& operation, const AnyJob& job) const = delete;

  void operator()(const Resample& resample, const Resample::Job& job) const {
    read(0, job.source, job.read);
    write(job.target, resample.transposed ? job.area.transposed() : job.area);
  }
  void operator()(const Slide& slide, const Slide::Job& job) const {
    read(0, job.source, job.read);
    write(job.target, slide.transposed ? job.area.transposed() : job.area);
  }
  void operator()(const Copy& /*copy*/, const Job& job) const { pixel_by_pixel(job); }
  void operator()(const Fill& /*fill*/, const Job& job) const { write(job.target, job.area); }
  void operator()(const ConvertColor& /*conversion*/, const JoinJob& job) const { join(job); }
  void operator()(const DecodeResample& both, const JoinJob& job) const {
    int channel = 0;
    for (size_t i = 0; i < pass_.sources.size(); channel += pass_.sources[i++].channels) {
      const bool is_chroma = both.chroma && (channel == 1 || channel == 2);
      read(i, job.window_in(i), is_chroma ? both.chroma.sources() : both.decoded);
    }
    write(job.target, both.transposed ? job.area.transposed() : job.area);
  }
  void operator()(const Blend& blend, const JoinJob& job) const {
    if (blend.below) visit_(Access{blend.below->view, blend.below->window, job.area, false});
    join(job);
  }
  void operator()(const Deinterlace& deinterlace, const Job& job) const {
    for (size_t i = 0; i < Deinterlace::kFields; ++i)
      read(i, deinterlace.fields.at(i).window, {job.area.x, {0, deinterlace.fields.at(i).rows}});
    write(job.target, {job.area.x, {0, deinterlace.height}});
  }
  void operator()(const Cover& /*cover*/, const Cover::Job& job) const { pixel_by_pixel(job); }
  void operator()(const Fade& fade, const Cover::Job& job) const {
    static const View weights;
    pixel_by_pixel(job);
    visit_(Access{weights, fade.weights, job.area, true});
  }
  void operator()(const Recombine& /*recombine*/, const JoinJob& job) const { join(job); }
  void operator()(const Unpack& /*unpack*/, const Job& job) const { pixel_by_pixel(job); }
  void operator()(const Pack& /*pack*/, const Job& job) const { pixel_by_pixel(job); }

 private:
  void read(size_t source, const Window& window, const Rect& area) const {
    visit_(Access{pass_.sources.at(source), window, area, false});
  }
  void write(const Window& window, const Rect& area) const {
    visit_(Access{pass_.target, window, area, true});
  }
  void pixel_by_pixel(const Job& job) const {
    if (!pass_.sources.empty()) read(0, job.source, job.area);
    write(job.target, job.area);
  }
  void join(const JoinJob& job) const {
    for (size_t i = 0; i < pass_.sources.size(); ++i) read(i, job.window_in(i), job.area);
    write(job.target, job.area);
  }

  const Pass& pass_;
  const Visit& visit_;
};

template <typename Visit>
void for_each_access(const Pass& pass, const Visit& visit) {
  const AccessLister list(pass, visit);
  const auto list_jobs = [&](const auto& operation) {
    for (const auto& job : operation.jobs) list(operation, job);
  };
  std::visit(list_jobs, pass.operation);
}

// Asserts that no job reaches outside these frames' planes or the scratch, or takes their samples
// for another type.
void check_bounds(const Plan& plan, std::span<const std::vector<PlaneShape>> inputs,
                  std::span<const PlaneShape> output);

}  // namespace clvideo
