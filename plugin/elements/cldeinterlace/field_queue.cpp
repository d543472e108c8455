#include "elements/cldeinterlace/field_queue.hpp"

namespace clvideo {
namespace {

constexpr size_t kFieldsEachSide = Deinterlace::kFields / 2;

bool has_top_first(const HeldFrame& frame, FirstField setting) {
  if (frame.picture.is_one_field()) return frame.picture.scan == Scan::top_field;
  if (setting != FirstField::automatic) return setting == FirstField::top;
  return frame.picture.scan == Scan::progressive ||
         GST_VIDEO_INFO_FIELD_ORDER(&frame.stream->info) == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST ||
         GST_BUFFER_FLAG_IS_SET(frame.buffer.get(), GST_VIDEO_BUFFER_FLAG_TFF);
}

int fields_in(const HeldFrame& frame) {
  if (frame.picture.is_one_field() ||
      GST_BUFFER_FLAG_IS_SET(frame.buffer.get(), GST_VIDEO_BUFFER_FLAG_ONEFIELD))
    return 1;
  return GST_BUFFER_FLAG_IS_SET(frame.buffer.get(), GST_VIDEO_BUFFER_FLAG_RFF) ? 3 : 2;
}

}  // namespace

bool FieldQueue::push(HeldFrame frame, const DeinterlaceProperties& settings, bool is_reversed) {
  const int first = has_top_first(frame, settings.first) ? 0 : 1;
  const int count = fields_in(frame);
  const bool is_progressive =
      frame.picture.scan == Scan::progressive && settings.mode != DeinterlaceMode::interlaced;
  std::vector<QueuedField> fields(
      count, {.frame = std::make_shared<HeldFrame>(std::move(frame)),
              .is_progressive = is_progressive,
              .usual_length = count / 2.0,
              .is_half_shown = count == 1 && settings.fields != KeptFields::all});
  int outputs = 0;
  for (int i = 0; i < count; ++i) {
    fields[i].parity = (first + i) % 2;
    if (settings.fields != (fields[i].parity == 0 ? KeptFields::bottom : KeptFields::top))
      fields[i].output = outputs++;
  }
  for (QueuedField& field : fields) field.outputs = outputs;
  if (is_reversed) std::ranges::reverse(fields);
  std::ranges::move(fields, std::back_inserter(fields_));
  return outputs > 0;
}

std::optional<FieldQueue::Neighbourhood> FieldQueue::pop(bool has_ended) {
  while (next_ < fields_.size() && !fields_[next_].output) ++next_;
  for (; next_ > kFieldsEachSide; --next_) fields_.pop_front();
  if (next_ + (has_ended ? 0 : kFieldsEachSide) >= fields_.size()) return std::nullopt;
  Neighbourhood around{};
  for (size_t i = 0; i < around.size(); ++i) {
    if (next_ + i < kFieldsEachSide || next_ + i - kFieldsEachSide >= fields_.size()) continue;
    const QueuedField& field = fields_[next_ + i - kFieldsEachSide];
    const bool alternates = field.parity == (fields_[next_].parity + static_cast<int>(i)) % 2;
    if (alternates || field.is_progressive) around.at(i) = &field;
  }
  ++next_;
  return around;
}

}  // namespace clvideo
