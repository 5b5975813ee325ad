name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  archive:
    strategy:
      matrix:
        # The older Ubuntu's glibc keeps the program usable on more systems.
        system: [ubuntu-22.04, macos-14, windows-2022]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Rust
        run: |
          rustup toolchain install 1.95 --profile minimal
          rustup default 1.95
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python .ci/release.py
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: target/dist/*

  publish:
    needs: archive
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: ${{ runner.temp }}/archives
          merge-multiple: true
      - name: Check that the tag is the program's version
        run: ls "$RUNNER_TEMP/archives/citewell-${GITHUB_REF_NAME#v}"-*
      - name: Publish the image
        run: |
          image="ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
          docker build --file infra/Dockerfile --tag "$image" .
          docker run --rm "$image" --version
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker push "$image"
      - name: Publish the archives
        run: gh release create "$GITHUB_REF_NAME" "$RUNNER_TEMP"/archives/* --verify-tag --notes-file CHANGELOG.md
