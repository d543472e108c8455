library_sources = [kernel_sources] + files(
  'plan/alpha_layers.cpp',
  'plan/axes_apart.cpp',
  'plan/background_plan.cpp',
  'plan/blur_chain.cpp',
  'plan/blur_filter.cpp',
  'plan/blur_plan.cpp',
  'plan/color.cpp',
  'plan/copy_plan.cpp',
  'plan/crop_window.cpp',
  'plan/foresight.cpp',
  'plan/framing.cpp',
  'plan/layer.cpp',
  'plan/operand.cpp',
  'plan/accesses.cpp',
  'plan/picture.cpp',
  'plan/plan.cpp',
  'plan/plan_text.cpp',
  'plan/plane_layout.cpp',
  'plan/regions/box_memory.cpp',
  'plan/regions/box_tree.cpp',
  'plan/regions/bridging.cpp',
  'plan/regions/covers.cpp',
  'plan/regions/mask.cpp',
  'plan/regions/mask_cache.cpp',
  'plan/regions/mask_filters.cpp',
  'plan/regions/mask_parts.cpp',
  'plan/regions/overlaps.cpp',
  'plan/regions/polygon.cpp',
  'plan/regions/regions.cpp',
  'plan/regions/shape.cpp',
  'plan/regions/timeline.cpp',
  'plan/regions/tracker.cpp',
  'plan/regions/visibility.cpp',
  'plan/regions/zone_layout.cpp',
  'plan/regions/zones.cpp',
  'plan/scale_filter.cpp',
  'plan/scale_plan.cpp',
  'plan/scaler.cpp',
  'plan/schedule.cpp',
  'plan/tables.cpp',
  'plan/text.cpp',
  'plan/tone_map.cpp',
  'plan/weights.cpp',
  'compute/cores.cpp',
  'compute/device.cpp',
  'compute/device_choice.cpp',
  'compute/drivers.cpp',
  'compute/executor.cpp',
  'compute/extensions.cpp',
  'compute/fence.cpp',
  'compute/forking.cpp',
  'compute/host_copy.cpp',
  'compute/launch/compiler.cpp',
  'compute/launch/kernel_choice.cpp',
  'compute/launch/kernels.cpp',
  'compute/launch/launcher.cpp',
  'compute/launch/pass_arguments.cpp',
  'compute/launch/program_source.cpp',
  'compute/launch/sampler_trial.cpp',
  'compute/launch/table_packer.cpp',
  'compute/launch/tiling.cpp',
  'compute/opencl.cpp',
  'compute/plane_images.cpp',
  'compute/planes.cpp',
  'compute/loader.cpp',
  'compute/pocl_cache.cpp',
  'compute/signal_handlers.cpp',
  'compute/stores/backing.cpp',
  'compute/stores/external_backing.cpp',
  'compute/stores/host_ranges.cpp',
  'compute/stores/mirrored_backings.cpp',
  'compute/stores/ordering.cpp',
  'compute/stores/pinned_memory.cpp',
  'compute/stores/shared_backings.cpp',
  'compute/stores/store.cpp',
  'compute/stores/stores.cpp',
  'compute/submission_thread.cpp',
  'compute/uploader.cpp',
  'compute/workers.cpp',
  'memory/allocator.cpp',
  'memory/buffer_layout.cpp',
  'memory/context.cpp',
  'memory/decoder_frames.cpp',
  'memory/engine.cpp',
  'memory/host_memory.cpp',
  'memory/imported_frame.cpp',
  'memory/mapped_surface.cpp',
  'memory/memory_kinds.cpp',
  'memory/output_pool.cpp',
  'memory/pool.cpp',
  'memory/repack.cpp',
  'memory/reporter.cpp',
  'memory/video_formats.cpp',
  'api/access.cpp',
  'api/application_frames.cpp',
  'api/contexts.cpp',
  'elements/allocation.cpp',
  'elements/frames.cpp',
  'elements/blur.cpp',
  'elements/blur_properties.cpp',
  'elements/caps_features.cpp',
  'elements/clredact/element.cpp',
  'elements/clredact/feed.cpp',
  'elements/clredact/handler.cpp',
  'elements/clredact/redactor.cpp',
  'elements/clredact/reminder.cpp',
  'elements/clredact/top_field.cpp',
  'elements/clregions/branch.cpp',
  'elements/clregions/element.cpp',
  'elements/clregions/fork.cpp',
  'elements/clregions/frame_queue.cpp',
  'elements/clregions/limits.cpp',
  'elements/clregions/merger.cpp',
  'elements/clregions/merger_output.cpp',
  'elements/clregions/pads.cpp',
  'elements/clregions/reading.cpp',
  'elements/clregions/side.cpp',
  'elements/clregions/stamper.cpp',
  'elements/crop_guard.cpp',
  'elements/device_link.cpp',
  'elements/element_type.cpp',
  'elements/format_fixation.cpp',
  'elements/framing_meta.cpp',
  'elements/held_events.cpp',
  'elements/invitation.cpp',
  'elements/light.cpp',
  'elements/metas.cpp',
  'elements/properties.cpp',
  'elements/refused_caps.cpp',
  'elements/regions/detections.cpp',
  'elements/regions/mark_check.cpp',
  'elements/regions/mask_frames.cpp',
  'elements/regions/movers.cpp',
  'elements/regions/region_metas.cpp',
  'elements/regions/roi_types.cpp',
  'elements/regions/rotation_tag.cpp',
  'elements/regions/selector.cpp',
  'elements/regions/stamp.cpp',
  'elements/regions/technical_tags.cpp',
  'elements/regions/upstream.cpp',
  'elements/regions/warnings.cpp',
  'elements/register.cpp',
  'elements/routing.cpp',
  'elements/scale.cpp',
  'elements/scale_caps.cpp',
  'elements/scale_properties.cpp',
  'elements/size_fixation.cpp',
  'elements/transform.cpp',
)

if cuda.found()
  library_sources += files('memory/cuda/cuda_context.cpp', 'memory/cuda/cuda_memory.cpp')
endif
if analytics.found()
  library_sources += files(
    'elements/regions/analytics/carrying.cpp',
    'elements/regions/analytics/entries.cpp',
    'elements/regions/analytics/reading.cpp',
  )
endif

# The tests and the tool link this, to reach what the library does not export.
internals = static_library(
  'clvideo-internals',
  library_sources,
  include_directories: private_includes,
  dependencies: dependencies,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
internals_dep = declare_dependency(
  link_with: internals,
  include_directories: private_includes,
  dependencies: dependencies,
)

exports = files('exports.map')
clvideo_library = library(
  'gstclvideo-1.0',
  link_whole: internals,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: exports,
  dependencies: dependencies,
  version: meson.project_version(),
  install: true,
)

# GStreamer does not look under meson's default prefix, so its own folder gets a link.
installed_libdir = get_option('prefix') / get_option('libdir')
gstreamer_plugins = public_dependencies[0].get_variable(pkgconfig: 'pluginsdir', default_value: '')
links_plugin = (
  get_option('prefix') == '/usr/local'
  and gstreamer_plugins not in ['', installed_libdir / 'gstreamer-1.0']
  and get_option('default_library') != 'static'
  and not meson.is_subproject()
  and not meson.is_cross_build()
)
plugin_link = gstreamer_plugins / 'libgstclvideo.so'
if links_plugin and fs.exists(plugin_link) and not fs.is_symlink(plugin_link)
  message(plugin_link, 'belongs to another install, which GStreamer will go on taking.')
  links_plugin = false
endif

plugin_options = {
  'cpp_args': [
    '-DPACKAGE="@0@"'.format(meson.project_name()),
    '-DVERSION="@0@"'.format(meson.project_version()),
  ],
  'include_directories': private_includes,
  'gnu_symbol_visibility': 'hidden',
  'install': true,
  'install_dir': get_option('libdir') / 'gstreamer-1.0',
}
plugin = library(
  'gstclvideo',
  'elements/plugin.cpp',
  link_with: clvideo_library,
  # GStreamer lists the elements again only if this file has changed.
  link_depends: files('elements/register.cpp'),
  dependencies: public_dependencies,
  # Through the link, $ORIGIN is GStreamer's folder.
  install_rpath: '$ORIGIN/..' + (links_plugin ? ':' + installed_libdir : ''),
  kwargs: plugin_options,
)
plugin_files = ['libgstclvideo.so']
plugins = [plugin]
if opencv.found()
  plugin_files += 'libgstclvideoyunet.so'
  plugins += library(
    'gstclvideoyunet',
    'elements/yunet/network.cpp',
    'elements/yunet/plugin.cpp',
    dependencies: [opencv, dependency('gstreamer-video-1.0')],
    kwargs: plugin_options,
  )
endif
foreach file : links_plugin ? plugin_files : []
  install_symlink(
    file,
    pointing_to: installed_libdir / 'gstreamer-1.0' / file,
    install_dir: gstreamer_plugins,
  )
endforeach
plugin_directory = meson.current_build_dir()
development = environment()
development.prepend('GST_PLUGIN_PATH', plugin_directory)
meson.add_devenv(development)

clvideo_dep = declare_dependency(
  link_with: clvideo_library,
  include_directories: public_includes,
  dependencies: public_dependencies,
  variables: {'pluginsdir': plugin_directory},
)
meson.override_dependency('gstreamer-clvideo-1.0', clvideo_dep)

import('pkgconfig').generate(
  clvideo_library,
  name: 'gstreamer-clvideo-1.0',
  filebase: 'gstreamer-clvideo-1.0',
  description: 'Shares OpenCL devices and frames with the clvideo elements',
  subdirs: 'gstreamer-1.0',
  requires: public_dependencies,
  libraries_private: ['-lstdc++', '-lm'],
  variables: {'pluginsdir': '${libdir}/gstreamer-1.0'},
)
