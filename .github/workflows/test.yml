name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    name: ${{ matrix.suite }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        suite: [tests, desktop]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: npm run setup
      - run: npm run build

      # The editor tours run in code-server, which comes from conda-forge.
      - if: matrix.suite == 'tests' && runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - name: Format, lint, types and every test
        if: matrix.suite == 'tests' && runner.os == 'Linux'
        run: npm test

      # Under CI=true a test fails if its program is missing. These systems have no code-server, so such tests are skipped.
      - name: Tests that need no editor
        if: matrix.suite == 'tests' && runner.os != 'Linux'
        run: npx vitest run --exclude 'test/editor/**'
        env:
          CI: "false"

      # The test downloads VS Code with @vscode/test-electron. On Linux it needs a display.
      - name: The extension in desktop VS Code
        if: matrix.suite == 'desktop'
        run: ${{ runner.os == 'Linux' && 'xvfb-run -a' || '' }} npx vitest run test/editor/host.test.ts
