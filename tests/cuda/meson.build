mock_cuda = shared_library(
  'cuda',
  'mock_driver.cpp',
  soversion: '1',
  include_directories: test_includes,
  dependencies: toolkit_headers,
  gnu_symbol_visibility: 'hidden',
)

cuda_tests = executable(
  'clvideo-cuda-tests',
  'cuda_peer.cpp',
  'nvidia_test.cpp',
  'sharing_test.cpp',
  '../robustness/scene.cpp',
  '../soak/footprint.cpp',
  dependencies: [support_dep, cuda, toolkit_headers, dependency('dl')],
  override_options: test_options,
)

layered = test_environment + {'OPENCL_LAYERS': test_layer.full_path()}
if fs.exists('/dev/nvidiactl')
  cuda_runs = [['Cuda.*', layered, []], ['Nvidia*', test_environment, []]]
else
  # Meson puts the libraries that a test depends on in its path, so only this one may name the mock.
  cuda_runs = [['Cuda.*:MockedCuda.*', layered, [mock_cuda]], ['AbsentCuda.*', test_environment, []]]
endif
foreach run : cuda_runs
  test(
    run[0].split('.')[0].strip('*'),
    cuda_tests,
    args: '--gtest_filter=' + run[0],
    env: run[1],
    depends: [plugin, test_layer] + run[2],
    protocol: 'gtest',
    suite: 'cuda',
    timeout: 600,
  )
endforeach
