# A tag v<version> builds the addon for each platform of plugin/platforms.js and makes a draft release.
# If the repository variable PUBLISH_TO_NPM is `true` it also publishes to npm, as a trusted publisher (docs/install.md).
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  addon:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Debian 11 for its glibc, so that the addon also loads on older systems.
          - { platform: linux-x64-gnu, runner: ubuntu-24.04, system: bullseye }
          - { platform: linux-arm64-gnu, runner: ubuntu-24.04-arm, system: bullseye }
          - { platform: linux-x64-musl, runner: ubuntu-24.04, system: alpine }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm, system: alpine }
          - { platform: darwin-x64, runner: macos-15-intel, library: libthroughline.dylib }
          - { platform: darwin-arm64, runner: macos-15, library: libthroughline.dylib }
          - { platform: win32-x64-msvc, runner: windows-2025, library: throughline.dll }
          - { platform: win32-arm64-msvc, runner: windows-11-arm, library: throughline.dll }
    runs-on: ${{ matrix.runner }}
    env:
      SMOKE_TEST: node bin/throughline.js search loadAddon --root plugin | grep addon.js
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - name: Build and try in a container
        if: matrix.system
        env:
          SYSTEM: ${{ matrix.system }}
        run: |
          # musl links statically by default, which a shared library cannot.
          docker run --rm -v "$PWD:/src" -w /src -e RUSTFLAGS='-C target-feature=-crt-static' "rust:1.95-$SYSTEM" \
            sh -ec 'if command -v apk; then apk add build-base; fi; cargo build --release --locked'
          cp target/release/libthroughline.so throughline.node
          docker run --rm -v "$PWD:/src" -w /src "node:22-$SYSTEM" sh -ec "$SMOKE_TEST"
      - name: Build and try on the runner
        if: matrix.library
        env:
          LIBRARY: ${{ matrix.library }}
          # So that Windows users need no Visual C++ redistributable.
          RUSTFLAGS: ${{ runner.os == 'Windows' && '-C target-feature=+crt-static' || '' }}
        run: |
          rustup toolchain install 1.95 --profile minimal
          cargo +1.95 build --release --locked
          cp "target/release/$LIBRARY" throughline.node
          sh -ec "$SMOKE_TEST"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: throughline.node
          if-no-files-found: error

  release:
    needs: addon
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          path: addons
      - name: Pack
        run: |
          test "v$(node -p "require('./package.json').version")" = "$GITHUB_REF_NAME"
          cp addons/linux-x64-gnu/throughline.node .
          node scripts/build.js --if-missing
          # npm accepts a trusted publisher's package only if it names the repository that it comes from.
          npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          node scripts/release.js addons release
      - name: Attach the tarballs to a draft release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes release/whole/*.tgz
      - uses: actions/upload-artifact@v7
        with:
          name: npm-packages
          path: release/npm
          if-no-files-found: error

  # A job of its own, so that no build script runs with the right to publish.
  publish:
    needs: release
    if: vars.PUBLISH_TO_NPM == 'true'
    runs-on: ubuntu-24.04
    permissions:
      id-token: write
    steps:
      # Trusted publishing needs npm 11.5.1, which Node 24 has.
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          name: npm-packages
      - name: Publish to npm
        run: |
          # The platforms first, so that the package that depends on them is never without them.
          for tarball in dsh-throughline-[a-z]*.tgz dsh-throughline-[0-9]*.tgz; do
            npm publish "./$tarball" --access public
          done
