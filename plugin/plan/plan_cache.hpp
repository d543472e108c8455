#pragma once

#include <deque>
#include <memory>

#include "plan/plan.hpp"

namespace clvideo {

// The last few plans: interlaced streams switch between two or three, frame by frame.
template <typename Request>
class PlanCache {
 public:
  template <typename Make>
  std::shared_ptr<const Plan> get(const Request& request, const Make& make) {
    for (const auto& [known, plan] : entries_) {
      if (known == request) return plan;
    }
    if (entries_.size() == 3) entries_.pop_back();
    return entries_.emplace_front(request, std::make_shared<const Plan>(make())).second;
  }

 private:
  std::deque<std::pair<Request, std::shared_ptr<const Plan>>> entries_;
};

}  // namespace clvideo
