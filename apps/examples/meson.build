examples = {}
foreach name : ['kernel_object', 'fields', 'templates', 'methods', 'objects']
  foreach flavor, backend : backends
    examples += {
      f'@name@-@flavor@': executable(
        f'@name@-@flavor@',
        name + '.cpp',
        kernels[flavor].process(name + '.cu'),
        dependencies: backend,
        build_by_default: false,
      ),
    }
  endforeach
endforeach
