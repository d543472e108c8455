#include "plan/schedule.hpp"

#include <climits>

namespace clvideo {
namespace {

// Past this, a pass counts as touching all of a plane.
constexpr size_t kMostAreas = 4;

// What a pass may touch through one view. It errs towards too much.
struct Reach {
  const View* view = nullptr;
  // Of scratch, in bytes.
  int64_t begin = INT64_MAX;
  int64_t end = 0;
  // Of the output.
  std::array<Rect, kMostAreas> areas{};
  size_t area_count = 0;
  unsigned fields = 0;

  void add(const Window& window, const Rect& area) {
    const Range rows{window.y + area.y.begin * window.row_step,
                     window.y + (area.y.end - 1) * window.row_step + 1};
    if (view->surface == Surface::scratch) {
      const auto start_of = [&](int64_t row) {
        return (window.offset + row * window.pitch) * view->sample_bytes;
      };
      begin = std::min(begin, start_of(rows.begin));
      end = std::max(end, start_of(rows.end));
      return;
    }
    fields |= window.row_step == 2 ? 1U << (window.y & 1) : 3;
    const Range samples{(window.x + area.x.begin) * view->step,
                        (window.x + area.x.end) * view->step};
    Rect& slot = areas.at(std::min(area_count, kMostAreas - 1));
    slot = area_count++ < kMostAreas ? Rect{samples, rows} : slot.joined({samples, rows});
  }

  // A bit for each of twelve samples in a row, after which every layout repeats.
  unsigned channels() const {
    unsigned bits = 0;
    for (int pixel = 0; pixel < 12; pixel += view->step) {
      for (const int offset : std::span(view->offsets).first(view->channels))
        bits |= 1U << (pixel + offset);
    }
    return bits;
  }

  bool meets(const Reach& other) const {
    if (view->surface != other.view->surface) return false;
    if (view->surface == Surface::scratch) return begin < other.end && other.begin < end;
    if (view->plane != other.view->plane || (fields & other.fields) == 0 ||
        (channels() & other.channels()) == 0) {
      return false;
    }
    return std::ranges::any_of(areas, [&](const Rect& own) {
      return std::ranges::any_of(other.areas, [&](const Rect& its) { return own.meets(its); });
    });
  }
};

struct Footprint {
  explicit Footprint(const Pass& pass) : written{&pass.target} {
    const auto add_jobs = [&](const auto& operation) {
      for (const auto& job : operation.jobs) written.add(job.target, area_written(operation, job));
      if constexpr (requires { operation.weights; })
        written.add(operation.weights, operation.jobs[0].area);
      for (size_t i = 0; i < pass.sources.size(); ++i) {
        // Nothing writes the input.
        if (pass.sources[i].surface == Surface::input) continue;
        Reach& reach = read.emplace_back(Reach{&pass.sources[i]});
        for (const auto& job : operation.jobs) reach.add(source_window(job, i), area_read(job));
      }
    };
    std::visit(add_jobs, pass.operation);
  }

  bool reads_what_is_written_by(const Footprint& other) const {
    return std::ranges::any_of(read, [&](const Reach& own) { return own.meets(other.written); });
  }
  bool conflicts_with(const Footprint& other) const {
    return written.meets(other.written) || reads_what_is_written_by(other) ||
           other.reads_what_is_written_by(*this);
  }

  Reach written;
  std::vector<Reach> read;
};

}  // namespace

std::vector<PassGroup> schedule(const Plan& plan, std::span<const size_t> kernels) {
  std::vector<Footprint> footprints(plan.passes.begin(), plan.passes.end());
  std::vector<PassGroup> groups;
  for (size_t pass = 0; pass < footprints.size(); ++pass) {
    const auto is_in_the_way = [&](size_t other) {
      return footprints[pass].conflicts_with(footprints[other]);
    };
    PassGroup* earliest = nullptr;
    for (auto group = groups.rbegin();
         group != groups.rend() && std::ranges::none_of(*group, is_in_the_way); ++group) {
      if (kernels[group->front()] == kernels[pass]) earliest = &*group;
    }
    (earliest != nullptr ? *earliest : groups.emplace_back()).push_back(pass);
  }
  return groups;
}

}  // namespace clvideo
