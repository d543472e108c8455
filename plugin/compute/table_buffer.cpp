#include "compute/table_buffer.hpp"

#include <bit>

namespace clvideo {
namespace {

constexpr size_t kJobWords = sizeof(JobArguments) / sizeof(uint32_t);
constexpr size_t kFirstCapacity = size_t{1} << 18;
// Up to here a full buffer doubles; from here on it starts afresh.
constexpr size_t kAmpleCapacity = size_t{1} << 21;

}  // namespace

void TableBuffer::admit(const Device& device, const Plan& plan) {
  const size_t job_words = append_new_tables(plan);
  const bool fits = tables_end_ + job_words <= capacity_;
  // Tables that a plan has no use for at all, as after a caps change, would only pile up.
  if (fits && reuses_tables_) return;
  offsets_.clear();
  tables_end_ = 0;
  append_new_tables(plan);
  if (fits) return;
  const size_t wanted =
      std::max(tables_end_ + job_words, std::clamp(2 * capacity_, kFirstCapacity, kAmpleCapacity));
  if (wanted <= capacity_) return;
  const size_t bytes = std::bit_ceil(wanted) * sizeof(uint32_t);
  device.check_allocation(bytes, "The filter's table");
  buffer_ = cl::Buffer(device.context(), CL_MEM_READ_ONLY, bytes);
  capacity_ = bytes / sizeof(uint32_t);
}

size_t TableBuffer::append_new_tables(const Plan& plan) {
  fresh_begin_ = tables_end_;
  fresh_.clear();
  reuses_tables_ = false;
  const auto append = [&](const TablePtr& table) {
    if (!table) return;
    const auto [entry, is_new] = offsets_.try_emplace(table->id, tables_end_);
    if (static_cast<size_t>(entry->second) < fresh_begin_) reuses_tables_ = true;
    if (!is_new) return;
    fresh_.insert(fresh_.end(), table->words.begin(), table->words.end());
    fresh_.resize(round_up<size_t>(fresh_.size(), 4));
    tables_end_ = fresh_begin_ + fresh_.size();
  };
  size_t job_words = 0;
  for (const Pass& pass : plan.passes) {
    append(pass.decode);
    append(pass.encode);
    for (const Job& job : pass.jobs) {
      for (const auto* table : {&job.x_table, &job.y_table, &job.x_fetches, &job.y_fetches})
        append(*table);
      job_words += kJobWords;
    }
  }
  return job_words;
}

unsigned TableBuffer::append_job(const JobArguments& job) {
  const size_t offset = fresh_begin_ + fresh_.size();
  const auto words = std::bit_cast<std::array<uint32_t, kJobWords>>(job);
  fresh_.insert(fresh_.end(), words.begin(), words.end());
  return static_cast<unsigned>(offset);
}

void TableBuffer::enqueue_upload(const cl::CommandQueue& queue, Fence& fence) {
  queue.enqueueWriteBuffer(buffer_, CL_FALSE, fresh_begin_ * sizeof(uint32_t),
                           fresh_.size() * sizeof(uint32_t), fresh_.data(), nullptr,
                           fence.next_event());
}

}  // namespace clvideo
