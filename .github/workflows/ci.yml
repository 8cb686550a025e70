name: CI

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/pipe-agent
          key: model-${{ hashFiles('scripts/real-model/*') }}
      - run: .ci/run

  build:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: check
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      - run: npm run release
      - run: npm pack --pack-destination dist/release
      - uses: actions/upload-artifact@v4
        with:
          name: unsigned
          path: dist/release/agent-darwin-*
      - uses: actions/upload-artifact@v4
        with:
          name: ready-others
          path: |
            dist/release/*
            !dist/release/agent-darwin-*
            !dist/release/SHA256SUMS

  # Bun appends our code to a runtime that is already signed, and macOS kills a program whose signature does not hold.
  sign:
    needs: build
    strategy:
      matrix:
        include:
          - { file: agent-darwin-arm64, runner: macos-15 }
          - { file: agent-darwin-x64, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    env:
      FILE: dist/release/${{ matrix.file }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/download-artifact@v4
        with:
          name: unsigned
          path: dist/release
      - name: Sign it
        run: |
          chmod +x "$FILE"
          codesign --remove-signature "$FILE"
          codesign --force --sign - "$FILE"
          codesign --verify --strict "$FILE"
      - name: Run the guide with it
        run: |
          cp "$FILE" dist/agent
          node scripts/with-bun.mjs test --timeout 60000 test/package/guide.test.ts
      - uses: actions/upload-artifact@v4
        with:
          name: ready-${{ matrix.file }}
          path: ${{ env.FILE }}

  release:
    needs: sign
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: ready-*
          merge-multiple: true
      - run: sha256sum -- agent-* *.tgz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" ./* --repo "$GITHUB_REPOSITORY" --generate-notes --verify-tag
        env:
          GH_TOKEN: ${{ github.token }}
