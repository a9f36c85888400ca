name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: The tag names this version
        if: github.ref_type == 'tag'
        run: grep -qxF "VERSION = \"${GITHUB_REF_NAME#v}\"" engine/foldwise/version.py
      - run: bash .ci/run

  build:
    needs: test
    strategy:
      fail-fast: false
      matrix:
        include:
          - {system: windows, runner: windows-2022}
          # The bundle needs its builder's C library or a newer one, so the builder is old.
          - {system: linux, runner: ubuntu-22.04}
          - {system: macos, runner: macos-15}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      SYSTEM: ${{ matrix.system }}
      # The place for signing: a command that signs the one path given to it, in place.
      FOLDWISE_SIGN: ${{ secrets[format('SIGN_{0}', matrix.system)] }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: matrix.system == 'windows'
        run: choco install nsis --yes --no-progress
      - name: Freeze, self-test and pack
        run: python build_scripts/dev.py build "$SYSTEM"
      - name: Install, use and uninstall
        if: matrix.system == 'linux'
        # The runner lets only root make a network namespace.
        run: sudo .venv/bin/python -m build_scripts.acceptance linux
      - name: Install, self-test and uninstall
        if: matrix.system == 'windows'
        shell: pwsh
        run: |
          function Run($program, $arguments) {
            if ((Start-Process $program $arguments -Wait -PassThru).ExitCode) { throw "$program failed" }
          }
          $app = "$env:LOCALAPPDATA\Programs\Foldwise"
          Run (Get-Item dist\*-setup.exe).FullName "/S"
          Run "$app\Foldwise.exe" "--self-test $env:RUNNER_TEMP\self-test.json"
          Run "$app\uninstall-foldwise.exe" "/S"
          if (Test-Path $app) { throw "The uninstaller left files behind" }
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist/
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum --check -- *.sha256
      - name: Draft the release
        run: gh release create "$GITHUB_REF_NAME" --draft --title "Foldwise ${GITHUB_REF_NAME#v}" Foldwise-*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
