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
    Rect& slot = areas.at(std::min(area_count, kMostAreas - 1));
    slot = area_count++ < kMostAreas ? Rect{samples, rows} : slot.joined({samples, rows});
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

 private:
  std::vector<Reach> reaches_;
};

bool has_room_for(const Plan& plan, const PassGroup& group, size_t pass,
                  const MemoryOfPlane& memory_of) {
  std::array<int, kInputMemories> memories{};
  size_t count = 0;
  const auto binds = [&](size_t index) {
    return std::ranges::all_of(plan.passes[index].sources, [&](const View& source) {
      if (!source.frame.is_input()) return true;
      const int memory = memory_of(source);
      if (std::ranges::count(std::span(memories).first(count), memory) > 0) return true;
      if (count == memories.size()) return false;
      memories.at(count++) = memory;
      return true;
    });
  };
  return binds(pass) && std::ranges::all_of(group, binds);
}

}  // namespace

std::vector<PassGroup> schedule(const Plan& plan, std::span<const size_t> kernels,
                                const MemoryOfPlane& memory_of) {
  const std::vector<Footprint> footprints(plan.passes.begin(), plan.passes.end());
  std::vector<PassGroup> groups;
  for (size_t pass = 0; pass < footprints.size(); ++pass) {
    const auto is_in_the_way = [&](size_t other) {
      return footprints[pass].conflicts_with(footprints[other]);
    };
    PassGroup* earliest = nullptr;
    for (auto group = groups.rbegin();
         group != groups.rend() && std::ranges::none_of(*group, is_in_the_way); ++group) {
      if (kernels[group->front()] == kernels[pass] && has_room_for(plan, *group, pass, memory_of))
        earliest = &*group;
    }
    (earliest != nullptr ? *earliest : groups.emplace_back()).push_back(pass);
  }
  return groups;
}

}  // namespace clvideo
