// Regions as the jobs of cover passes.
#pragma once

#include <span>
#include <vector>

#include "plan/blur/regions.hpp"
#include "plan/layer.hpp"

namespace clvideo {

// Regions are filtered in rounds, and large ones in bands, so that scratch stays bounded.
constexpr int64_t kScratchPerRound = 8 << 20;
constexpr int kBandStep = 8;  // rows that hold whole samples of every format and field

using CoverJobs = std::vector<Cover::Job>;

Cover::Job cover_job(const Region& region, const Job& place);

// Lays `source` over a region. If the source has no row for the target's spare one, its last
// serves.
void add_cover(CoverJobs& jobs, const Region& region, const Layer& target, Window source,
               int source_rows);

// Sets the fields of `cover` that describe where the target's samples lie.
void describe_samples(Cover& cover, const Layer& target);

// As many passes as the jobs need.
void add_covers(PlanBuilder& builder, const std::vector<View>& sources, Cover cover,
                const Layer& target, std::span<const Cover::Job> jobs);

}  // namespace clvideo
