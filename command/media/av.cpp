#include "media/av.hpp"

#include <array>
#include <utility>

#include "base/text.hpp"

namespace clvideo::command {
namespace {

thread_local std::string last_complaint;
thread_local std::string demuxer_complaint;

void keep_complaint(void* source, int level, const char* format, va_list values) {
  if (level > AV_LOG_ERROR) return;
  std::array<char, 300> line{};
  // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the caller has begun the list
  std::vsnprintf(line.data(), line.size(), format, values);
  last_complaint = trimmed(line.data());
  if (last_complaint.ends_with('.')) last_complaint.pop_back();
  // AMF holds an FLV's tags, which are often malformed.
  if (last_complaint.find("AMF") != std::string::npos) return;
  if (source != nullptr && *static_cast<const AVClass**>(source) == avformat_get_class() &&
      static_cast<AVFormatContext*>(source)->iformat != nullptr)
    demuxer_complaint = last_complaint;
}

}  // namespace

void FreeAv::operator()(AVFormatContext* file) const {
  if (file->iformat != nullptr) return avformat_close_input(&file);
  avio_closep(&file->pb);
  avformat_free_context(file);
}

void capture_av_log() {
  av_log_set_callback(keep_complaint);
}

std::string av_reason(int code) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> meaning{};
  av_strerror(code, meaning.data(), meaning.size());
  const std::string said = std::exchange(last_complaint, {});
  const bool is_vague = code == AVERROR_INVALIDDATA || code == AVERROR(EINVAL) ||
                        code == AVERROR_EXTERNAL || code == AVERROR_UNKNOWN || code == -1;
  return is_vague && !said.empty() ? said : meaning.data();
}

std::string take_demuxer_complaint() {
  return std::exchange(demuxer_complaint, {});
}

int check(int result, const char* what_failed, const char* cure) {
  if (result >= 0) return result;
  throw std::runtime_error(
      std::string(trimmed(text(what_failed, " (", av_reason(result), "). ", cure))));
}

}  // namespace clvideo::command
