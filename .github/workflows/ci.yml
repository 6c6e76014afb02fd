name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# The cluster tests need root on Debian 12 with cgroup v1, which hosted runners are not. `.ci/run` runs those too.
jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      matrix:
        node: ['20.19', '24']
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends busybox-static shellcheck
      - run: npm ci --engine-strict
      - run: npm test
      - run: npm run lint
      - run: npm run typecheck
      - run: npm run docs -- --check
