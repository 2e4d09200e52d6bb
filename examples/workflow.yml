# Copy this to .github/workflows/tieout.yml, and put the home of your copy of tieout in place of OWNER.
name: tieout

on:
  pull_request:
    types: [opened, synchronize, reopened, edited] # the text is the request, so a new text is checked again

permissions:
  contents: read
  security-events: write # only for upload-sarif

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/tieout@main
        with:
          upload-sarif: true
