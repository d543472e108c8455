# An application that embeds clvideo. scripts/test-install adds the source and the wrap file.
project('parent', 'c', meson_version: '>= 1.0')

clvideo = dependency('gstreamer-clvideo-1.0', static: true)
executable('own-kernel', 'own_kernel.c', dependencies: [clvideo, dependency('gstreamer-app-1.0')])
