#include "pipeline/reporter.hpp"

#include "pipeline/holders.hpp"

namespace clvideo {
namespace {

std::pair<GQuark, int> domain_and_code(Failure failure) {
  switch (failure) {
    case Failure::no_device:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND};
    case Failure::unsupported:
      return {GST_CORE_ERROR, GST_CORE_ERROR_NOT_IMPLEMENTED};
    case Failure::settings:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS};
    case Failure::bad_frame:
      return {GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT};
    case Failure::no_memory:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT};
    case Failure::build:
      return {GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_INIT};
    case Failure::input:
      return {GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED};
    case Failure::device:
      break;
  }
  return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED};
}

// Made ahead, for when there is no memory left to describe a failure.
const Error kNoMemory(Failure::no_memory, "The host ran out of memory.");

}  // namespace

GstDebugCategory* debug_category() {
  static GstDebugCategory* const category = [] {
    GstDebugCategory* made = nullptr;
    GST_DEBUG_CATEGORY_INIT(made, "clvideo", 0, "OpenCL video elements");
    return made;
  }();
  return category;
}

void set_gerror(GError** destination, const Error& error) {
  const auto [domain, code] = domain_and_code(error.failure());
  g_set_error_literal(destination, domain, code,
                      StringPtr(g_utf8_make_valid(error.what(), -1)).get());
}

void set_current_gerror(GError** destination) noexcept {
  try {
    set_gerror(destination, current_error());
  } catch (...) {
    set_gerror(destination, kNoMemory);
  }
}

void post_warning(GstElement* element, const std::string& message, WarningOf cause) {
  const StringPtr valid(g_utf8_make_valid(message.c_str(), -1));
  if (cause == WarningOf::stream) {
    GST_ELEMENT_WARNING(element, STREAM, FAILED, ("%s", valid.get()), (nullptr));
  } else {
    GST_ELEMENT_WARNING(element, RESOURCE, SETTINGS, ("%s", valid.get()), (nullptr));
  }
}

void Reporter::post_current() noexcept {
  try {
    post(current_error());
  } catch (...) {
    post(kNoMemory);
  }
}

// A second thread must not stop the stream before the first has said why. The limit is for a bus
// handler that waits for that thread.
std::unique_lock<std::recursive_timed_mutex> Reporter::await_other_posts() {
  return {posting_, std::chrono::system_clock::now() + std::chrono::seconds(1)};
}

bool Reporter::has_failed() {
  if (!posted_) return false;
  await_other_posts();
  return true;
}

void Reporter::post(const Error& error) {
  const ObjectPtr<GstElement> element(static_cast<GstElement*>(g_weak_ref_get(&element_)));
  const auto lock = await_other_posts();
  if (!element || posted_.exchange(true)) {
    GST_WARNING("%s", error.what());
    return;
  }
  const auto [domain, code] = domain_and_code(error.failure());
  gst_element_message_full(
      element.get(), GST_MESSAGE_ERROR, domain, code, g_utf8_make_valid(error.what(), -1),
      g_utf8_make_valid(error.detail().c_str(), -1), __FILE__, GST_FUNCTION, __LINE__);
}

}  // namespace clvideo
