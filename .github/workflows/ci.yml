name: CI
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Install micromamba and pull the image's base
        run: |
          "$CONDA/bin/conda" create --yes --prefix "$RUNNER_TEMP/mamba" --override-channels --channel conda-forge micromamba
          sudo install "$RUNNER_TEMP/mamba/bin/micromamba" /usr/local/bin/
          sudo podman pull "$(awk '$1 == "FROM" { print $2; exit }' Dockerfile)"
      - run: sudo .ci/run

  action:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: The examples pass
        uses: ./ # zizmor: ignore[self-repository] act and actionlint know only this form
        with:
          paths: examples
          strict: true
      - name: Change one expectation
        run: "sed -i '0,/expect: deny/s//expect: allow/' examples/policy/baseline.tests.yaml"
      - id: broken
        uses: ./ # zizmor: ignore[self-repository] act and actionlint know only this form
        continue-on-error: true
        with:
          paths: examples/policy
      - name: That one case failed
        env:
          RESULT: ${{ steps.broken.outcome }} ${{ steps.broken.outputs.exit-code }} ${{ steps.broken.outputs.failed }}
        run: test "$RESULT" = "failure 1 1"

  native:
    strategy:
      matrix:
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./native # zizmor: ignore[self-repository] act and actionlint know only this form
        with:
          paths: examples
          strict: true

  windows:
    runs-on: windows-2025
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: python -m pip install .
      - name: The policy commands work
        run: |
          policy=examples/policy/baseline.yaml
          kdeps-test run examples --only policy --strict --base HEAD --json-file out/results.json --junit-file out/junit.xml
          kdeps-test policy test --policy "$policy" --cases examples/policy/baseline.tests.yaml
          kdeps-test policy check "$policy"
          kdeps-test policy explain --policy "$policy" --read .env | grep DENY
          kdeps-test policy diff "$policy" "$policy"
      - name: A changed expectation fails
        run: |
          sed -i '0,/expect: deny/s//expect: allow/' examples/policy/baseline.tests.yaml
          (kdeps-test run examples/policy || true) | grep '1 failed'
      - name: A workflow says what it needs
        run: (kdeps-test run examples/orders || true) | grep 'use the container or WSL'
