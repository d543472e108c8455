foreach name : ['convert', 'redact', 'safety']
  test(
    'clvideo ' + name,
    python_with_gi,
    args: ['-B', files(name + '_test.py'), command],
    env: test_environment,
    depends: plugins,
    suite: 'command',
    timeout: 600,
  )
endforeach
