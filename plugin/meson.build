library_sources = [kernel_sources] + files(
  'base/text.cpp',
  'files/cut_off.cpp',
  'files/exif.cpp',
  'picture/crop_window.cpp',
  'picture/framing.cpp',
  'picture/picture.cpp',
  'picture/plane_layout.cpp',
  'tables/lut.cpp',
  'tables/tables.cpp',
  'tables/weights.cpp',
  'shapes/mask.cpp',
  'shapes/mask_cache.cpp',
  'shapes/mask_filters.cpp',
  'shapes/mask_parts.cpp',
  'shapes/polygon.cpp',
  'shapes/shape.cpp',
  'shapes/zone_layout.cpp',
  'shapes/zones.cpp',
  'plan/accesses.cpp',
  'plan/axes_apart.cpp',
  'plan/blur/background_plan.cpp',
  'plan/blur/blur_chain.cpp',
  'plan/blur/blur_filter.cpp',
  'plan/blur/blur_plan.cpp',
  'plan/blur/covers.cpp',
  'plan/blur/overlaps.cpp',
  'plan/blur/regions.cpp',
  'plan/blur/visibility.cpp',
  'plan/color/alpha_layers.cpp',
  'plan/color/color.cpp',
  'plan/color/tone_map.cpp',
  'plan/copy_plan.cpp',
  'plan/deinterlace/deinterlace_plan.cpp',
  'plan/layer.cpp',
  'plan/mix/mix_plan.cpp',
  'plan/operand.cpp',
  'plan/plan.cpp',
  'plan/plan_text.cpp',
  'plan/scale/layer_maps.cpp',
  'plan/scale/scale_filter.cpp',
  'plan/scale/scale_plan.cpp',
  'plan/scale/scaler.cpp',
  'plan/scale/scaler_blending.cpp',
  'plan/scale/scaler_fusion.cpp',
  'plan/schedule.cpp',
  'plan/tensor/tensor_plan.cpp',
  'plan/warm_up.cpp',
  'tracking/box_memory.cpp',
  'tracking/box_tree.cpp',
  'tracking/bridging.cpp',
  'tracking/timeline.cpp',
  'tracking/tracker.cpp',
  'compute/device/device.cpp',
  'compute/device/device_choice.cpp',
  'compute/device/drivers.cpp',
  'compute/device/extensions.cpp',
  'compute/device/forking.cpp',
  'compute/device/loader.cpp',
  'compute/device/opencl.cpp',
  'compute/device/pocl_cache.cpp',
  'compute/device/signal_handlers.cpp',
  'compute/executor.cpp',
  'compute/host/cores.cpp',
  'compute/host/host_copy.cpp',
  'compute/host/workers.cpp',
  'compute/launch/compiler.cpp',
  'compute/launch/kernel_choice.cpp',
  'compute/launch/kernels.cpp',
  'compute/launch/launcher.cpp',
  'compute/launch/pass_arguments.cpp',
  'compute/launch/program_source.cpp',
  'compute/launch/sampler_trial.cpp',
  'compute/launch/table_packer.cpp',
  'compute/launch/tiling.cpp',
  'compute/planes.cpp',
  'compute/queues/fence.cpp',
  'compute/queues/submission_thread.cpp',
  'compute/stores/backing.cpp',
  'compute/stores/external_backing.cpp',
  'compute/stores/host_ranges.cpp',
  'compute/stores/mirrored_backings.cpp',
  'compute/stores/ordering.cpp',
  'compute/stores/pinned_memory.cpp',
  'compute/stores/plane_images.cpp',
  'compute/stores/shared_backings.cpp',
  'compute/stores/store.cpp',
  'compute/stores/stores.cpp',
  'compute/uploader.cpp',
  'pipeline/context.cpp',
  'pipeline/failed_end.cpp',
  'pipeline/reporter.cpp',
  'memory/formats/buffer_layout.cpp',
  'memory/formats/repack.cpp',
  'memory/formats/video_formats.cpp',
  'memory/host/host_memory.cpp',
  'memory/host/mapped_surface.cpp',
  'memory/memory_kinds.cpp',
  'memory/opencl/allocator.cpp',
  'memory/opencl/decoder_frames.cpp',
  'memory/opencl/pool.cpp',
  'engine/engine.cpp',
  'engine/imported_frame.cpp',
  'engine/output_pool.cpp',
  'api/access.cpp',
  'api/application_frames.cpp',
  'api/contexts.cpp',
  'api/tensor_pipeline.cpp',
  'api/tensors.cpp',
  'elements/caps/caps_features.cpp',
  'elements/caps/invitation.cpp',
  'elements/caps/refused_caps.cpp',
  'elements/clblur/blur_properties.cpp',
  'elements/clblur/element.cpp',
  'elements/clcompositor/element.cpp',
  'elements/clcompositor/mixer.cpp',
  'elements/clcompositor/mixer_caps.cpp',
  'elements/clcompositor/pad.cpp',
  'elements/clcompositor/pad_frames.cpp',
  'elements/cldeinterlace/deinterlace_caps.cpp',
  'elements/cldeinterlace/deinterlace_properties.cpp',
  'elements/cldeinterlace/element.cpp',
  'elements/cldeinterlace/field_metas.cpp',
  'elements/cldeinterlace/field_queue.cpp',
  'elements/clscale/color_balance.cpp',
  'elements/cltensor/batcher.cpp',
  'elements/cltensor/element.cpp',
  'elements/cltensor/items.cpp',
  'elements/cltensor/tensor_caps.cpp',
  'elements/cltensor/tensor_properties.cpp',
  'elements/common/frame_holder.cpp',
  'elements/common/memory_choice.cpp',
  'elements/detections/mark_check.cpp',
  'elements/clblur/roi_types.cpp',
  'elements/clblur/selector.cpp',
  'elements/clblur/technical_tags.cpp',
  'elements/clblur/warnings.cpp',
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
  'elements/caps/colorimetry.cpp',
  'elements/clscale/crop_guard.cpp',
  'elements/clscale/element.cpp',
  'elements/caps/format_fixation.cpp',
  'elements/clscale/scale_caps.cpp',
  'elements/clscale/scale_properties.cpp',
  'elements/clscale/size_fixation.cpp',
  'elements/common/allocation.cpp',
  'elements/common/device_link.cpp',
  'elements/common/frames.cpp',
  'elements/common/properties.cpp',
  'elements/detections/detections.cpp',
  'elements/detections/mask_frames.cpp',
  'elements/detections/movers.cpp',
  'elements/detections/region_metas.cpp',
  'elements/detections/stamp.cpp',
  'elements/detections/upstream.cpp',
  'elements/metas/framing_meta.cpp',
  'elements/metas/metas.cpp',
  'elements/metas/rotation_tag.cpp',
  'elements/overlays/element.cpp',
  'elements/overlays/painter.cpp',
  'elements/register.cpp',
  'elements/transform/element_type.cpp',
  'elements/transform/held_events.cpp',
  'elements/transform/routing.cpp',
  'elements/transform/transform.cpp',
)

if cuda.found()
  library_sources += files('memory/cuda/cuda_context.cpp', 'memory/cuda/cuda_memory.cpp')
endif
if analytics.found()
  library_sources += files(
    'elements/detections/analytics/carrying.cpp',
    'elements/detections/analytics/entries.cpp',
    'elements/detections/analytics/reading.cpp',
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
library_options = {
  'link_args': '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  'link_depends': exports,
  'dependencies': dependencies,
}
if is_wheel
  subdir_done()
endif

clvideo_library = library(
  'gstclvideo-1.0',
  link_whole: internals,
  kwargs: library_options,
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
