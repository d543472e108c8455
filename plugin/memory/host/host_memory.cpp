#include "memory/host/host_memory.hpp"

#include <set>

#include "compute/stores/stores.hpp"
#include "pipeline/attachment.hpp"

namespace clvideo {
namespace {

// What a GstMemory remembers for as long as it lives.
struct Borrowing {
  std::mutex mutex;
  std::span<std::byte> bytes;
  std::set<const GstAllocator*> seen_by;
  StorePtr store;
  bool is_refused = false;
  int loans = 0;  // between loans, the owner may refill the memory
};

// False if an earlier refresh failed, which leaves the store beyond use.
bool note_refill(Store& store) noexcept {
  try {
    const HostMapping refilled(store, HostAccess::write);
    return true;
  } catch (...) {
    return false;
  }
}

class HostLoan {
 public:
  HostLoan(GstMemory* memory, const Importer& importer) : mapped_(memory) {
    // Other kinds of memory need not be at the same address, or there at all, once unmapped.
    if (gst_memory_is_type(mapped_.memory(), GST_ALLOCATOR_SYSMEM) != FALSE) borrow(importer);
  }

  ~HostLoan() {
    if (borrowing_ == nullptr) return;
    const std::lock_guard lock(borrowing_->mutex);
    if (--borrowing_->loans == 0 && !may_keep_store()) borrowing_->store.reset();
  }
  HostLoan(const HostLoan&) = delete;
  HostLoan& operator=(const HostLoan&) = delete;

  const std::byte* host() const { return mapped_.bytes().data(); }
  const StorePtr& store() const { return store_; }

 private:
  // To refresh a store is to write to it, which could fault on read-only pages. Memory that may not
  // be shared can outlive its pages, as ximagesrc's does.
  bool may_keep_store() const {
    return !GST_MEMORY_IS_READONLY(mapped_.memory()) && !GST_MEMORY_IS_NO_SHARE(mapped_.memory());
  }

  void borrow(const Importer& importer) {
    const std::span<std::byte> bytes = mapped_.bytes();
    auto& known = attached_to<Borrowing>(mapped_.memory());
    const std::lock_guard lock(known.mutex);
    const bool moved = known.bytes.data() != bytes.data() || known.bytes.size() != bytes.size();
    const bool lost =
        known.store && known.store->device() != importer.device && known.store->device()->is_lost();
    if (moved || lost) known.store.reset();
    if (moved) known.seen_by.clear();
    known.bytes = bytes;
    // A tee shows every memory to several importers, which is no sign that it is recycled.
    const bool recycled = !known.seen_by.insert(importer.allocator).second;
    if (known.store && known.loans == 0 && !note_refill(*known.store)) known.store.reset();
    if (!known.store && !known.is_refused) {
      Borrowed borrowed =
          borrow_host_memory(importer.device, importer.path, bytes, recycled && may_keep_store());
      known.store = std::move(borrowed.store);
      known.is_refused = borrowed.is_refused;
    }
    store_ = known.store;
    borrowing_ = &known;
    ++known.loans;
  }

  MappedMemory mapped_;
  Borrowing* borrowing_ = nullptr;
  StorePtr store_;
};

}  // namespace

MappedMemory::MappedMemory(GstMemory* memory)
    : memory_(gst_memory_make_mapped(gst_memory_ref(memory), &info_, GST_MAP_READ)) {
  if (!memory_) {
    throw Error(Failure::bad_frame,
                "The buffer's memory cannot be mapped for reading. Fix the element or application "
                "that made the buffer.");
  }
}

std::optional<ImportedMemory> import_host_memory(GstMemory* memory, Importer& importer,
                                                 HostAccess access) {
  if (access == HostAccess::write) return std::nullopt;
  const auto loan = std::make_shared<HostLoan>(memory, importer);
  return ImportedMemory{.store = loan->store(), .host = loan->host(), .loan = loan};
}

}  // namespace clvideo
