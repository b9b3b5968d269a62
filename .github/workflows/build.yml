name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.15
            3.14
      - run: .ci/run

  app:
    strategy:
      fail-fast: false
      matrix:
        # A Linux app runs only where the C library is as new as the builder's.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - name: Install Qt's libraries, and start a display
        if: runner.os == 'Linux'
        run: |
          sh packaging/system-libraries.sh python
          sudo apt-get install -y xvfb
          Xvfb :99 -screen 0 1366x768x24 >/dev/null 2>&1 &
          echo DISPLAY=:99 >> "$GITHUB_ENV"
      - name: Install Inno Setup
        if: runner.os == 'Windows'
        shell: pwsh
        run: if (-not (Get-Command iscc -ErrorAction Ignore)) { choco install innosetup --no-progress -y }
      - run: python packaging/build.py wheel
      - run: python packaging/build.py app
      - name: Try the installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          Start-Process (Get-Item dist\*-setup.exe).FullName '/VERYSILENT', '/SUPPRESSMSGBOXES' -Wait
          Get-Item HKCU:\Software\Classes\sensetag.project\shell\open\command
          python packaging/smoke.py "$env:LOCALAPPDATA\Programs\sensetag\sensetag.exe" --app
      - uses: actions/upload-artifact@v4
        with:
          name: sensetag-${{ runner.os }}
          path: dist/sensetag-*
          if-no-files-found: error
