name: Release
on: workflow_dispatch
permissions: {}
concurrency: release

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write # to push the release commits and their tags
      packages: write # to push the image
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Prepare to build for arm64
        run: |
          sudo apt-get update
          sudo apt-get install --yes qemu-user-static
          docker buildx create --use
      - name: Publish the image and tag the action
        env:
          GH_TOKEN: ${{ github.token }}
          REGISTRY: ghcr.io
        run: |
          docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          gh auth setup-git
          git config user.name "$GITHUB_ACTOR"
          git config user.email "$GITHUB_ACTOR@users.noreply.github.com"
          python3 scripts/release.py "$REGISTRY/$GITHUB_REPOSITORY"
