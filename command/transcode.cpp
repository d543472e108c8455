#include "transcode.hpp"

#include "base/text.hpp"
#include "media/tracks.hpp"

namespace clvideo::command {
namespace {

class FilteredVideo final : public TrackWriter {
 public:
  FilteredVideo(Demuxer& input, int index, const VideoFacts& facts, Muxer& output,
                const Treatment& treatment, const Options& options, Report& report)
      : encoder_(output_size(facts, options.size), input.streams()[index]->time_base,
                 av_guess_frame_rate(&input.file(), input.streams()[index], nullptr),
                 options.quality, output),
        reader_(
            input, index, facts, options,
            {output_size(facts, options.size), encoder_.format(), treatment.stages,
             output.container().is_picture() ? options.at.value_or(Time{}) : std::optional<Time>()},
            [this, &treatment, start = facts.start](const GstVideoFrame& picture) {
              const Time time(GST_BUFFER_PTS(picture.buffer));
              encoder_.encode(picture, start + time, Time(GST_BUFFER_DURATION(picture.buffer)),
                              [&](AVFrame& frame) {
                                if (treatment.draw) treatment.draw(frame, time);
                              });
            },
            report) {}

  void take(AVPacket& packet) override { reader_.take(packet); }
  bool wants_more() const { return reader_.wants_more(); }
  void finish() override {
    reader_.finish();
    encoder_.finish();
  }

 private:
  VideoEncoder encoder_;
  VideoReader reader_;  // last, so that its thread ends first
};

std::string description_of(const AVStream& stream) {
  const AVCodecParameters& codec = *stream.codecpar;
  const std::map<AVMediaType, const char*> kinds{{AVMEDIA_TYPE_VIDEO, "video"},
                                                 {AVMEDIA_TYPE_AUDIO, "sound"},
                                                 {AVMEDIA_TYPE_SUBTITLE, "subtitles"},
                                                 {AVMEDIA_TYPE_ATTACHMENT, "an attachment"}};
  const char* kind = (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0 ? "a cover picture"
                     : kinds.contains(codec.codec_type) ? kinds.at(codec.codec_type)
                                                        : "data";
  return text(
      "track ", stream.index, " (", kind,
      codec.codec_id != AV_CODEC_ID_NONE ? text(", ", avcodec_get_name(codec.codec_id)) : "", ')');
}

// Null if the track is left out.
std::unique_ptr<TrackWriter> other_track(const AVStream& stream, const Survey& survey,
                                         const Treatment& treatment, Muxer& output) {
  const AVCodecParameters& codec = *stream.codecpar;
  const bool is_taken = output.container().takes(codec.codec_id);
  if (const auto sound = survey.sounds.find(stream.index); sound != survey.sounds.end()) {
    return is_taken && sound->second.is_as_declared ? copied_track(stream, output)
                                                    : encoded_sound(stream, sound->second, output);
  }
  if (!treatment.keeps_extras || codec.codec_type == AVMEDIA_TYPE_AUDIO) return nullptr;
  return is_taken ? copied_track(stream, output) : encoded_subtitles(stream, output);
}

// The other tags of a track tell of its old encoding.
void copy_labels(const AVStream& from, AVStream& to, bool with_tags) {
  to.disposition = from.disposition;
  for (const char* name : {"language", "title", "handler_name", "filename", "mimetype"}) {
    const AVDictionaryEntry* tag = av_dict_get(from.metadata, name, nullptr, 0);
    if (tag != nullptr && with_tags) av_dict_set(&to.metadata, name, tag->value, 0);
  }
}

void copy_chapters(const AVFormatContext& from, AVFormatContext& to, Time shift) {
  for (const AVChapter* chapter : std::span(from.chapters, from.nb_chapters)) {
    auto* copy = static_cast<AVChapter*>(av_mallocz(sizeof(AVChapter)));
    if (copy == nullptr) throw std::bad_alloc();
    const int64_t ticks = ticks_of(shift, chapter->time_base);
    *copy = {chapter->id, chapter->time_base, std::max<int64_t>(chapter->start + ticks, 0),
             std::max<int64_t>(chapter->end + ticks, 0)};
    av_dict_copy(&copy->metadata, chapter->metadata, 0);
    av_dynarray_add(static_cast<void*>(&to.chapters), reinterpret_cast<int*>(&to.nb_chapters),
                    copy);
  }
}

void carry_tags(Demuxer& input, Muxer& output, bool keeps_them, Report& report) {
  AVFormatContext& file = input.file();
  for (const char* technical : {"major_brand", "minor_version", "compatible_brands", "encoder"})
    av_dict_set(&file.metadata, technical, nullptr, 0);
  if (keeps_them && output.container().subtitle_encoder != nullptr) {
    av_dict_copy(&output.file().metadata, file.metadata, 0);
    copy_chapters(file, output.file(), input.shift());
    return;
  }
  if (av_dict_count(file.metadata) > 0) report.leave_out("the tags");
  if (file.nb_chapters > 0) report.leave_out("the chapters");
}

void write_picture(Demuxer& input, const Survey& survey, Muxer& output, const Treatment& treatment,
                   const Options& options, Report& report) {
  const auto& [index, facts] = *survey.videos.begin();
  FilteredVideo video(input, index, facts, output, treatment, options, report);
  output.start();
  if (options.at) input.seek(facts.start + *options.at);
  for (AvPtr<AVPacket> packet; video.wants_more() && (packet = input.read());) {
    if (packet->stream_index == index) video.take(*packet);
  }
  video.finish();
  if (!video.wants_more() && !options.at) report.leave_out("every frame but the first");
}

void write_video(Demuxer& input, const Survey& survey, Muxer& output, const Treatment& treatment,
                 const Options& options, Report& report) {
  std::map<int, std::unique_ptr<TrackWriter>> tracks;
  for (const AVStream* stream : input.streams()) {
    const auto video = survey.videos.find(stream->index);
    std::unique_ptr<TrackWriter> track =
        video != survey.videos.end()
            ? std::make_unique<FilteredVideo>(input, stream->index, video->second, output,
                                              treatment, options, report)
            : other_track(*stream, survey, treatment, output);
    if (!track) {
      // MP4 keeps its chapters in a track, and those are written again.
      if (stream->codecpar->codec_id != AV_CODEC_ID_BIN_DATA || input.file().nb_chapters == 0)
        report.leave_out(description_of(*stream));
      continue;
    }
    copy_labels(*stream, *output.file().streams[tracks.size()], treatment.keeps_extras);
    tracks[stream->index] = std::move(track);
  }
  if (survey.streams > input.streams().size())
    report.leave_out("the tracks that begin in the middle of the file");
  carry_tags(input, output, treatment.keeps_extras, report);
  output.start();
  while (const AvPtr<AVPacket> packet = input.read()) {
    if (tracks.contains(packet->stream_index)) tracks.at(packet->stream_index)->take(*packet);
    report.show_progress(treatment.activity, seconds_of(input.end()) / seconds_of(survey.end));
  }
  for (const auto& [index, track] : tracks) track->finish();
}

}  // namespace

Depth depth_for(const Container& container, bool keeps_sound) {
  if (container.is_picture()) return Depth::first_pictures;
  return keeps_sound ? Depth::with_sound : Depth::without_sound;
}

void transcode(const fs::path& input, const Survey& survey, const fs::path& output,
               const Container& container, const Treatment& treatment, const Options& options,
               Report& report) {
  Demuxer from(input);
  Muxer to(output, container);
  if (survey.has_more_pages) report.leave_out("the later pages");
  (container.is_picture() ? write_picture : write_video)(from, survey, to, treatment, options,
                                                         report);
  to.finish();
}

}  // namespace clvideo::command
