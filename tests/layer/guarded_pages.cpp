#include "guarded_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "intercept.hpp"

namespace clvideo::layer {
namespace {

// Fronts are cut from one range and never reused, so that the signal handler needs no list of them
// and a touch after the free is caught too.
constexpr size_t kArenaSize = size_t{16} << 30;
std::byte* arena = nullptr;
struct sigaction earlier_handler;

void on_segmentation_fault(int /*signal*/, siginfo_t* fault, void* /*context*/) {
  const auto* address = static_cast<std::byte*>(fault->si_addr);
  if (address >= arena && address < arena + kArenaSize)
    abort_for("the host touched SVM that is not mapped for it");
  sigaction(SIGSEGV, &earlier_handler, nullptr);
}

std::byte* map_pages(std::byte* address, size_t size, int protection, int flags, int file = -1) {
  void* pages = mmap(address, size, protection, flags, file, 0);
  if (pages == MAP_FAILED) abort_for("no address space is left for guarded pages");
  return static_cast<std::byte*>(pages);
}

std::byte* reserve_front(size_t size) {
  static std::atomic<size_t> used = [] {
    arena = map_pages(nullptr, kArenaSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS);
    struct sigaction handler {};
    handler.sa_sigaction = on_segmentation_fault;
    handler.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &handler, &earlier_handler);
    return size_t{0};
  }();
  const size_t page = getpagesize();
  const size_t with_gap = (size / page + 2) * page;
  const size_t offset = used.fetch_add(with_gap);
  if (offset + with_gap > kArenaSize) abort_for("no address space is left for guarded pages");
  return arena + offset;
}

}  // namespace

GuardedPages::GuardedPages(size_t size) : size_(size) {
  const int file = memfd_create("svm", MFD_CLOEXEC);
  if (ftruncate(file, static_cast<off_t>(size)) != 0) abort_for("memfd_create failed");
  front_ = map_pages(reserve_front(size), size, PROT_NONE, MAP_SHARED | MAP_FIXED, file);
  back_ = map_pages(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file);
  ::close(file);
}

GuardedPages::~GuardedPages() {
  map_pages(front_, size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED);
  munmap(back_, size_);
}

void GuardedPages::open(bool writable) const {
  mprotect(front_, size_, writable ? PROT_READ | PROT_WRITE : PROT_READ);
}

void GuardedPages::close() const {
  mprotect(front_, size_, PROT_NONE);
}

}  // namespace clvideo::layer
