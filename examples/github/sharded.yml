# Four jobs share the suites; the last one is the required check.
name: kdeps-test
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:
permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - uses: OWNER/kdeps-test-action@v0
        with:
          shard: ${{ matrix.shard }}/4
          json-file: shard-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json

  verdict:
    needs: shard
    if: ${{ always() }} # a skipped required check counts as passed
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: shards
      - uses: OWNER/kdeps-test-action@v0
        with:
          args: merge shards --junit-file junit.xml
