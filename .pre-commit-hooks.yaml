- id: nntidy-gen
  name: nntidy gen
  description: Keeps the generated registration of classes with NNTIDY_MODULE up to date.
  entry: tools/hook gen --hook
  language: script
  types_or: [c++, cuda]
  require_serial: true
- id: nntidy-check
  name: nntidy check
  description: Finds silent faults in LibTorch programs.
  entry: tools/hook check --hook
  language: script
  types_or: [c++, cuda]
  require_serial: true
