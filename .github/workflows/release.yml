# Builds the programs and the npm tarballs. For a tag such as v0.2.0, it attaches them to a draft release.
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
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025 }
          - { platform: win32-arm64, runner: windows-11-arm }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      PLATFORM: ${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: tools/npm-packages packages
      - name: Install the tarballs, and publish the sample game
        run: |
          mkdir ../trial && cp packages/*.tgz ../trial && cd ../trial
          npm install --save-dev --no-audit --no-fund ./*.tgz
          npx aigrette init game
          npx aigrette publish game --strict
      - name: Add the program as an archive, for users without npm
        run: |
          name=aigrette-$PLATFORM
          tar -xzf packages/"$name"-*.tgz
          rm package/package.json && mv package "$name"
          tar -czf "packages/$name.tar.gz" "$name"
          # The package `aigrette` is the same for all platforms, so only one job keeps it.
          [ "$PLATFORM" = linux-x64 ] || rm packages/aigrette-[0-9]*
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: packages/*gz

  collect:
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum -- *gz >SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: checksums
          path: SHA256SUMS
      - if: github.ref_type == 'tag'
        name: Check that the tag is the version, and write the draft
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          test -f "aigrette-${GITHUB_REF_NAME#v}.tgz"
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- *gz SHA256SUMS
