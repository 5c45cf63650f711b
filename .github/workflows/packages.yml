# Builds and tests the archives and the wheel for a tag, and keeps them with the run.
# It publishes nothing.
name: packages

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - name: Let the tests hide the toolchain in a namespace
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Build
        run: tools/dev dist
      - name: Check that the tag names this version
        run: test -e "dist/nntidy-${GITHUB_REF_NAME#v}-linux-$(uname -m).tar.xz"
      - name: Test
        run: tools/dev test -R lit.install
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist/
          if-no-files-found: error
