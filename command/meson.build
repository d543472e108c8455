command_option = get_option('command').disable_auto_if(meson.is_subproject())
# These are FFmpeg 5.1 to 6.1.
command_dependencies = [
  dependency('libavformat', version: ['>= 59.27', '< 61'], required: command_option),
  dependency('libavcodec', required: command_option),
  dependency('libavutil', required: command_option),
  dependency('libswresample', required: command_option),
  dependency('libswscale', required: command_option),
  dependency('json-glib-1.0', version: '>= 1.6', required: command_option),
]
has_command = true
foreach each : command_dependencies
  has_command = has_command and each.found()
endforeach
summary('The clvideo command', has_command, bool_yn: true)
if not has_command
  subdir_done()
endif

command = executable(
  'clvideo',
  'boxes/boxes.cpp',
  'boxes/boxes_file.cpp',
  'boxes/outline.cpp',
  'boxes/track_builder.cpp',
  'filter.cpp',
  'jobs.cpp',
  'main.cpp',
  'media/av.cpp',
  'media/containers.cpp',
  'media/copied_track.cpp',
  'media/decoder.cpp',
  'media/demuxer.cpp',
  'media/encoded_sound.cpp',
  'media/encoded_subtitles.cpp',
  'media/frames.cpp',
  'media/muxer.cpp',
  'media/survey.cpp',
  'media/video_encoder.cpp',
  'options.cpp',
  'report.cpp',
  'transcode.cpp',
  'verbs.cpp',
  'video_reader.cpp',
  'whole_file.cpp',
  places_source,
  # FFmpeg 6 deprecates fields for which 5.1 has no other name.
  cpp_args: ['-DVERSION="@0@"'.format(meson.project_version()), '-Wno-deprecated-declarations'],
  dependencies: [internals_dep] + command_dependencies,
  install: true,
)
install_man('clvideo.1')
