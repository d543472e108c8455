#include "plan/operand.hpp"

#include "base/error.hpp"

namespace clvideo {
namespace {

// v210 keeps six pixels in four words.
constexpr int kGroupPixels = 6;
constexpr int kGroupWords = 4;

const View kUnpackedGroups{.type = SampleType::u16, .step = kGroupPixels, .depth = 10};

View packed_groups(FrameId frame) {
  return View::packed(frame, 0, SampleType::u32, kGroupWords);
}

// The groups from the frame's corner to the picture's far corner.
Rect groups_of(Picture picture, Position origin) {
  picture.size = {origin.x + picture.size.width, origin.y + picture.size.height};
  return Rect::of({divide_up(picture.size.width, kGroupPixels), picture.samples({}).height});
}

// Each row of the scratch has luma in its first half, and pairs of chroma in its second.
Operand unpacked_in_scratch(PlanBuilder& builder, const Picture& picture, Position origin) {
  const Rect groups = groups_of(picture, origin);
  const int half_row = round_up(groups.x.end * kGroupPixels, 16);
  // Scratch is counted in floats, and each holds two of these samples.
  const Window floats = builder.allocate(Rect::of({half_row, groups.y.end}), 1);
  check_scratch(2 * builder.scratch_in_use());
  const Window luma{2 * floats.offset, 2 * half_row, 0, 0, 1};
  Window chroma = luma;
  chroma.offset += half_row;
  return {.picture = picture, .origin = origin, .scratch_planes = {luma, chroma}};
}

}  // namespace

Operand Operand::window(const Rect& area) const {
  const Size alignment = picture.alignment();
  const auto is_whole_samples = [](Range range, int step, int size) {
    return range.begin % step == 0 && (range.end % step == 0 || range.end == size);
  };
  invariant(Rect::of(picture.size).contains(area) &&
                is_whole_samples(area.x, alignment.width, picture.size.width) &&
                is_whole_samples(area.y, alignment.height, picture.size.height),
            "a window lies inside its picture, and shares no sample with the rest");
  Operand part = *this;
  part.is_window = true;
  part.picture.size = area.size();
  part.picture.has_spare_chroma_row = false;
  part.origin = {origin.x + area.x.begin, origin.y + area.y.begin};
  return part;
}

Window Operand::corner_of(const Component& component) const {
  Window corner = scratch_planes.at(component.plane);
  corner.x = origin.x / component.sub_x;
  corner.y = origin.y / component.sub_y / (picture.is_one_field() ? 2 : 1);
  corner.row_step = 1;
  return corner;
}

Operand add_input(PlanBuilder& builder, const Picture& picture, int index) {
  if (!picture.packed_at) return {.picture = picture, .frame = FrameId::input(index)};
  const Operand unpacked = unpacked_in_scratch(builder, picture, *picture.packed_at);
  const Job all{.area = groups_of(picture, unpacked.origin), .target = unpacked.scratch_planes[0]};
  builder.add({{packed_groups(FrameId::input(index))}, kUnpackedGroups, Unpack{{all}}});
  return unpacked;
}

Operand begin_output(PlanBuilder& builder, const Picture& picture) {
  Operand output = picture.packed_at ? unpacked_in_scratch(builder, picture, {})
                                     : Operand{.picture = picture, .frame = FrameId::output()};
  output.is_written = true;
  return output;
}

void end_output(PlanBuilder& builder, const Operand& output) {
  if (!output.picture.packed_at) return;
  const Job all{.area = groups_of(output.picture, {}), .source = output.scratch_planes[0]};
  builder.add({{kUnpackedGroups},
               packed_groups(FrameId::output()),
               Pack{output.picture.size.width, {all}}});
}

std::vector<PlaneShape> stored_shapes(const Picture& picture) {
  if (!picture.packed_at) return plane_shapes(picture);
  const Rect groups = groups_of(picture, {});
  return {{.row_samples = groups.x.end * kGroupWords,
           .rows = groups.y.end,
           .type = SampleType::u32,
           .texel = kGroupWords,
           .raw = true}};
}

}  // namespace clvideo
