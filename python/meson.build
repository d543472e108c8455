# The system's Python is the one that looks under /usr and /usr/local. pip names its own.
python_name = not is_wheel and fs.is_file('/usr/bin/python3') ? '/usr/bin/python3' : ''
python = import('python').find_installation(python_name, pure: not is_wheel, required: get_option('python'))
has_module = python.found() and get_option('default_library') != 'static'
summary('Python module', has_module, bool_yn: true)
if not has_module
  subdir_done()
endif

python.install_sources('clvideo/__init__.py', 'clvideo/_library.py', 'clvideo/py.typed', subdir: 'clvideo')

# The module loads the library that lies beside it, so it works under any prefix.
if is_wheel
  shared_module(
    'gstclvideo-1.0',
    name_suffix: 'so.0',
    link_whole: internals,
    kwargs: library_options,
    install: true,
    install_dir: python.get_install_dir() / 'clvideo',
  )
else
  install_symlink(
    'libgstclvideo-1.0.so.0',
    pointing_to: installed_libdir / 'libgstclvideo-1.0.so.0',
    install_dir: python.get_install_dir() / 'clvideo',
  )
endif
