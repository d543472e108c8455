#include "plan/schedule.hpp"

#include <climits>

#include "plan/accesses.hpp"

namespace clvideo {
namespace {

// Past this, a pass counts as touching all of a plane.
constexpr size_t kMostAreas = 4;

// What a pass may touch through one view. It errs towards too much.
struct Reach {
  const View* view = nullptr;
  bool is_write = false;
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
    if (view->frame.is_scratch()) {
      const auto start_of = [&](int64_t row) {
        return (window.offset + row * window.pitch) * bytes_of(view->type);
      };
      begin = std::min(begin, start_of(rows.begin));
      end = std::max(end, start_of(rows.end));
      return;
    }
    fields |= window.row_step == 2 ? 1U << (window.y & 1) : 3;
    const Range samples{(window.x + area.x.begin) * view->step,
                        (window.x + area.x.end) * view->step};
    add(Rect{samples, rows});
  }

  void add(const Rect& area) {
    Rect& slot = areas.at(std::min(area_count, kMostAreas - 1));
    slot = area_count++ < kMostAreas ? area : slot.joined(area);
  }

  // A bit for each of twelve samples in a row, after which every layout repeats.
  unsigned channels() const {
    unsigned bits = 0;
    for (int pixel = 0; pixel < 12; pixel += view->step) {
      for (const int offset : std::span(view->offsets).first(view->channels))
        bits |= 1U << (pixel + offset % view->step);
    }
    return bits;
  }

  bool meets(const Reach& other) const {
    if (view->frame != other.view->frame) return false;
    if (view->frame.is_scratch()) return begin < other.end && other.begin < end;
    if (view->plane != other.view->plane || (fields & other.fields) == 0 ||
        (channels() & other.channels()) == 0) {
      return false;
    }
    return std::ranges::any_of(areas, [&](const Rect& own) {
      return std::ranges::any_of(other.areas, [&](const Rect& its) { return own.meets(its); });
    });
  }
};

// All that a pass may touch, but for the inputs, which nothing writes.
class Footprint {
 public:
  explicit Footprint(const Pass& pass) {
    for_each_access(pass, [&](const Access& access) {
      if (access.view.frame.is_input()) return;
      auto reach = std::ranges::find(reaches_, &access.view, &Reach::view);
      if (reach == reaches_.end()) reach = reaches_.insert(reach, {&access.view, access.is_write});
      reach->add(access.window, access.area);
    });
  }

  bool conflicts_with(const Footprint& other) const {
    return std::ranges::any_of(reaches_, [&](const Reach& own) {
      return std::ranges::any_of(other.reaches_, [&](const Reach& its) {
        return (own.is_write || its.is_write) && own.meets(its);
      });
    });
  }

  // Grows to hold another's too, less exactly.
  void join(const Footprint& other) {
    for (const Reach& its : other.reaches_) {
      const auto own = std::ranges::find_if(reaches_, [&](const Reach& each) {
        return each.is_write == its.is_write && each.view->frame == its.view->frame &&
               each.view->plane == its.view->plane && each.channels() == its.channels();
      });
      if (own == reaches_.end()) {
        reaches_.push_back(its);
        continue;
      }
      own->begin = std::min(own->begin, its.begin);
      own->end = std::max(own->end, its.end);
      own->fields |= its.fields;
      for (const Rect& area : std::span(its.areas).first(std::min(its.area_count, kMostAreas)))
        own->add(area);
    }
  }

 private:
  std::vector<Reach> reaches_;
};

// The memories of the inputs that a launch binds.
class Bindings {
 public:
  // False if there is no room for those of the pass.
  bool add(const Pass& pass, const MemoryOfPlane& memory_of) {
    for (const View& source : pass.sources) {
      if (!source.frame.is_input()) continue;
      const int memory = memory_of(source);
      if (std::ranges::count(std::span(memories_).first(count_), memory) > 0) continue;
      if (count_ == memories_.size()) return false;
      memories_.at(count_++) = memory;
    }
    return true;
  }

 private:
  std::array<int, kInputMemories> memories_{};
  size_t count_ = 0;
};

}  // namespace

std::vector<PassGroup> schedule(const Plan& plan, std::span<const size_t> kernels,
                                const MemoryOfPlane& memory_of) {
  const std::vector<Footprint> footprints(plan.passes.begin(), plan.passes.end());
  std::vector<PassGroup> groups;
  // With these for each group, a pass is seldom held against each of its members.
  std::vector<Footprint> outlines;
  std::vector<Bindings> bindings;
  for (size_t pass = 0; pass < footprints.size(); ++pass) {
    const Footprint& own = footprints[pass];
    const auto is_in_the_way = [&](size_t group) {
      return own.conflicts_with(outlines[group]) &&
             std::any_of(groups[group].rbegin(), groups[group].rend(),
                         [&](size_t other) { return own.conflicts_with(footprints[other]); });
    };
    size_t earliest = groups.size();
    for (size_t after = groups.size(); after > 0 && !is_in_the_way(after - 1); --after) {
      const size_t group = after - 1;
      if (kernels[groups[group].front()] == kernels[pass] &&
          Bindings(bindings[group]).add(plan.passes[pass], memory_of))
        earliest = group;
    }
    if (earliest == groups.size()) {
      groups.emplace_back();
      outlines.push_back(own);
      bindings.emplace_back();
    } else {
      outlines[earliest].join(own);
    }
    groups[earliest].push_back(pass);
    bindings[earliest].add(plan.passes[pass], memory_of);
  }
  return groups;
}

}  // namespace clvideo
