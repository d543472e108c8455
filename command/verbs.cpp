#include "verbs.hpp"

#include "base/text.hpp"
#include "boxes/boxes_file.hpp"
#include "boxes/outline.hpp"
#include "boxes/track_builder.hpp"
#include "elements/clredact/feed.hpp"
#include "shapes/zones.hpp"
#include "transcode.hpp"
#include "whole_file.hpp"

namespace clvideo::command {
namespace {

const VideoFacts& only_video(const Survey& survey) {
  if (survey.videos.size() == 1) return survey.videos.begin()->second;
  throw std::runtime_error(
      "It has several video tracks, and a boxes file is for one. Save each by itself, as with "
      "ffmpeg -i IN -map 0:v:0 -map '0:a?' -c copy OUT.");
}

// Boxes that were meant for another video would cover the wrong places, and say nothing.
void check_fit(const Boxes& boxes, const Job& job, const Survey& survey, bool knows_end) {
  const VideoFacts& video = only_video(survey);
  const Size size = output_size(video);
  const double stretch = 1.0 * boxes.size.width * size.height / boxes.size.height / size.width;
  if (std::abs(stretch - 1) > 0.02 + 2.0 / std::min(size.width, size.height)) {
    throw std::runtime_error(text('"', job.boxes.string(), "\" is for a picture of ",
                                  boxes.size.width, 'x', boxes.size.height, ", and this one is ",
                                  size.width, 'x', size.height,
                                  " when upright. Give the boxes of this video."));
  }
  for (size_t i = 0; knows_end && i < boxes.tracks.size(); ++i) {
    const Time begin = boxes.tracks[i].boxes.front().time;
    if (begin <= survey.end - video.start + std::chrono::milliseconds(250)) continue;
    throw std::runtime_error(text('"', job.boxes.string(), "\", track ", i + 1, " begins at ",
                                  seconds_of(begin),
                                  " s, after the video's end. Give times in seconds."));
  }
}

// It would leave clear what it was meant for.
void check_inside(const Zone& zone, Size size) {
  if (!zone.in(size).box.within(Box::of(Rect::of(size))).empty()) return;
  throw std::runtime_error(text("The zone \"", zone.typed, "\" lies outside the picture of ",
                                size.width, 'x', size.height, ". Move it, or write it with %."));
}

// clredact gives boxes its margin, lead and hold, as if its detector had found them.
Stage covering_stage(const Options& options, TrackPlayer* player) {
  Stage stage{"clblur"};
  if (options.finds_faces()) {
    stage = {"clredact", {{"model", options.model}}};
  } else if (player != nullptr) {
    stage = {"clredact", {{"detector", "identity"}}};
  }
  stage.properties["regions"] = options.zones;
  if (!options.method.empty()) stage.properties["method"] = options.method;
  if (options.color) stage.properties["color"] = text(*options.color);
  if (player == nullptr) return stage;
  stage.before = [player](GstBuffer* frame) {
    player->play(Time(GST_BUFFER_PTS(frame)), Time(GST_BUFFER_DURATION(frame)),
                 [&](const BoxTrack& track, const Rect& area) {
                   if (track.keep) return;
                   gst_buffer_add_video_region_of_interest_meta(
                       frame, "box", area.x.begin, area.y.begin, area.x.size(), area.y.size());
                 });
  };
  return stage;
}

Boxes find_tracks(const Job& job, const Survey& survey, const Options& options, Report& report) {
  const VideoFacts& facts = only_video(survey);
  const int index = survey.videos.begin()->first;
  const Size seen =
      output_size(facts, facts.width >= facts.height ? Size{kDetectSize, 0} : Size{0, kDetectSize});
  TrackBuilder builder(output_size(facts));
  Demuxer input(job.input);
  VideoReader reader(
      input, index, facts, options,
      {seen, "format=RGB,colorimetry=sRGB", {{"clyunet", {{"model", options.model}}}}},
      [&](const GstVideoFrame& picture) { builder.add(picture); }, report);
  while (const AvPtr<AVPacket> packet = input.read()) {
    if (packet->stream_index == index) reader.take(*packet);
    report.show_progress("Finding faces in", seconds_of(input.end()) / seconds_of(survey.end));
  }
  reader.finish();
  return builder.finish();
}

}  // namespace

void convert(const Job& job, const Options& options, Report& report) {
  const Container& container = *container_of(job.output);
  WholeFile output(job.output, options.force);
  Treatment treatment{.activity = "Converting", .keeps_extras = true};
  if (options.blur) treatment.stages = {{"clblur", {{"sigma", text(*options.blur)}}}};
  transcode(job.input, survey_of(job.input, depth_for(container, true)), output.draft(), container,
            treatment, options, report);
  output.commit();
}

bool redact(const Job& job, const Options& options, Report& report) {
  const Container& container = *container_of(job.output);
  WholeFile output(job.output, options.force);
  const Boxes boxes = job.boxes.empty() ? Boxes{} : read_boxes(job.boxes);
  const Survey survey = survey_of(job.input, depth_for(container, !options.no_sound));
  if (!job.boxes.empty()) check_fit(boxes, job, survey, !container.is_picture());
  for (const Zone& zone : parse_zones(options.zones).value_or(std::vector<Zone>())) {
    for (const auto& [index, video] : survey.videos) check_inside(zone, output_size(video));
  }
  TrackPlayer player(boxes, output_size(survey.videos.begin()->second));
  transcode(job.input, survey, output.draft(), container,
            {"Redacting", {covering_stage(options, job.boxes.empty() ? nullptr : &player)}},
            options, report);
  const uint64_t covered = report.count("boxes-covered") + report.count("frames-covered-whole");
  if (covered == 0 && options.zones.empty() && !options.allow_empty) return false;
  output.commit();
  return true;
}

void detect(const Job& job, const Options& options, Report& report) {
  WholeFile output(job.output, options.force);
  std::optional<WholeFile> preview;
  if (!job.preview.empty()) preview.emplace(job.preview, options.force);
  const Survey survey = survey_of(job.input, Depth::without_sound);
  const Boxes boxes = find_tracks(job, survey, options, report);
  report.add_count("tracks", boxes.tracks.size());
  if (boxes.tracks.empty()) report.warn("No face was found.");
  write_boxes(boxes, output.draft());
  output.commit();
  if (!preview) return;

  TrackPlayer player(boxes, boxes.size);
  const auto draw = [&](AVFrame& frame, Time time) {
    player.play(time, {}, [&](const BoxTrack& track, const Rect& area) {
      draw_outline(frame, area, track.id);
    });
  };
  Report aside = report.only_progress();
  transcode(job.input, survey, preview->draft(), *container_of(job.preview),
            {.activity = "Drawing the preview of", .draw = draw}, options, aside);
  preview->commit();
}

}  // namespace clvideo::command
