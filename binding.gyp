{
  'targets': [
    {
      'target_name': 'halfbox',
      'sources': ["<!@(node -p \"Object.values(require('./native/sources.json')).flat().join(' ')\")"],
      'include_dirs': ['native', "<!(node -p \"require('node-addon-api').include_dir\")"],
      'defines': [
        'NAPI_VERSION=8',
        'NAPI_CPP_EXCEPTIONS',
        'NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS',
        # Electron has none, and this makes any use of one fail to compile.
        'NODE_API_NO_EXTERNAL_BUFFERS_ALLOWED',
      ],
      # Fused multiply-adds round differently, and would change which boxes NMS keeps.
      'cflags_cc': ['-ffp-contract=off', '-fvisibility=hidden'],
      'cflags_cc!': ['-fno-exceptions', '-fno-rtti'],
      'xcode_settings': {
        'MACOSX_DEPLOYMENT_TARGET': '13.5',
        'GCC_ENABLE_CPP_EXCEPTIONS': 'YES',
        'GCC_ENABLE_CPP_RTTI': 'YES',
        'GCC_SYMBOLS_PRIVATE_EXTERN': 'YES',
        'OTHER_CPLUSPLUSFLAGS': ['-ffp-contract=off'],
      },
      'msvs_settings': {
        'VCCLCompilerTool': {
          'ExceptionHandling': 1,
          'RuntimeTypeInfo': 'true',
          # Standard name lookup and lambdas, and external linkage for the backends' constexpr tables.
          'AdditionalOptions': ['/utf-8', '/permissive-', '/Zc:lambda', '/Zc:externConstexpr'],
        },
      },
      'conditions': [
        # Node unloads an addon with the last worker that used it, but the runtime outlives that.
        ['OS=="linux"', {'libraries': ['-ldl'], 'ldflags': ['-Wl,-z,nodelete']}],
        ['OS=="win"', {'defines': ['NOMINMAX'], 'defines!': ['_HAS_EXCEPTIONS=0']}],
      ],
    },
  ],
}
