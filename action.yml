name: tieout
description: Account for every record and value that a pull request or a push changes.
branding:
  icon: check-square
  color: green

inputs:
  asked:
    description: The request behind the change. By default the pull request's title and text, or the commit messages.
    default: ""
  base:
    description: The revision to start from. By default the pull request's base, or the commit before the push.
    default: ""
  path:
    description: The file or folder to check, from the workspace.
    default: "."
  strict:
    description: If true, unexplained changes and whatever could not be verified fail the job too.
    default: "false"
  upload-sarif:
    description: "If true, the findings go to code scanning. The job needs the permission security-events: write."
    default: "false"

outputs:
  status:
    description: 0 if it passes, 1 if there are findings.
    value: ${{ steps.check.outputs.status }}
  sarif:
    description: The path of the SARIF file.
    value: ${{ steps.check.outputs.sarif }}

# A pull request's text and files are untrusted. So no expression is written into a script, and no program starts in
# the checkout, where Python would import from it.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install tieout
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        cd "$(mktemp -d "$RUNNER_TEMP/tieout.XXXXXX")"
        "$PYTHON" -m venv venv
        venv/bin/pip install --quiet "${GITHUB_ACTION_PATH}[validators]"
        echo "tieout=$PWD/venv/bin/tieout" >>"$GITHUB_OUTPUT"

    - id: check
      name: Check the change
      shell: bash
      env:
        TIEOUT: ${{ steps.install.outputs.tieout }}
        ASKED: ${{ inputs.asked }}
        TITLE: ${{ github.event.pull_request.title }}
        BODY: ${{ github.event.pull_request.body }}
        BASE: ${{ inputs.base || github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        BEFORE: ${{ github.event.before }}
        HEAD: ${{ github.event.pull_request.head.sha || github.sha }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        TARGET: ${{ inputs.path }}
        STRICT: ${{ inputs.strict }}
      run: |
        cd "$(mktemp -d "$RUNNER_TEMP/tieout.XXXXXX")"
        in_checkout() { git -C "$GITHUB_WORKSPACE" "$@"; }
        commit() { in_checkout rev-parse --verify --quiet --end-of-options "$1^{commit}"; }
        give_up() { echo "::error title=tieout::$1"; exit 2; }

        # A new or rewritten branch has no earlier state, so it is compared with the default branch.
        if [ -z "$BASE" ] && ! BASE=$(commit "$BEFORE") && [ "$GITHUB_REF" != "refs/heads/$DEFAULT_BRANCH" ]; then
          BASE="origin/$DEFAULT_BRANCH"
        fi
        if ! { base=$(commit "$BASE") && head=$(commit "$HEAD"); }; then
          give_up "There is no commit to compare with. Check out with fetch-depth: 0, or set the input base."
        fi

        # The settings are the base's, so that a change cannot allow itself.
        for name in tieout.toml pyproject.toml; do
          in_checkout cat-file blob "$base:$name" >"$name" 2>/dev/null || rm "$name"
        done
        mkdir .git  # settings are not looked for above this

        if [ -z "$ASKED" ] && [ -n "$TITLE" ]; then ASKED="$TITLE"$'\n'"$BODY"; fi
        if [ -z "$ASKED" ]; then ASKED=$(in_checkout log --max-count=100 --format=%B "$base..$head"); fi
        check=("$TIEOUT" check --project --revision "$base...$head" "--asked=${ASKED:0:20000}")
        if [ "$STRICT" = true ]; then check+=(--strict); fi

        # The log quotes documents, so the runner must take no line of it for a command.
        token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
        echo "::stop-commands::$token"
        status=0
        "${check[@]}" --format markdown "$GITHUB_WORKSPACE/$TARGET" >summary.md 2>errors.txt || status=$?
        if [ "$status" -le 1 ]; then
          "${check[@]}" --format sarif "$GITHUB_WORKSPACE/$TARGET" >tieout.sarif 2>errors.txt || [ $? = 1 ] || status=2
        fi
        cat summary.md errors.txt
        echo "::$token::"
        if [ "$status" -gt 1 ]; then give_up "The check could not run. The log says why."; fi

        cat summary.md >>"$GITHUB_STEP_SUMMARY"
        printf 'status=%s\nsarif=%s\n' "$status" "$PWD/tieout.sarif" >>"$GITHUB_OUTPUT"

    - name: Upload the findings
      if: inputs.upload-sarif == 'true'
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
        category: tieout

    # Code scanning shows nothing on a deleted line, so a lost record would pass unseen without this.
    - name: Fail on findings
      if: ${{ !cancelled() && steps.check.outputs.status == '1' }}
      shell: bash
      run: |
        echo "::error title=tieout::The change does not tie out. The job summary lists the findings."
        exit 1
