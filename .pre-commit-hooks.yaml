# Each looks at the whole commit at once, so that a split or a merge of files is seen for what it is.
# What a merge of branches brings was checked when it was committed.
- id: tieout
  name: tieout
  description: Stop a commit that loses or damages content.
  entry: bash -c 'git rev-parse --quiet --verify MERGE_HEAD >/dev/null || tieout check --staged --project "$@"' tieout
  language: python
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  minimum_pre_commit_version: "3.2.0"

- id: tieout-message
  name: tieout
  description: The same, with the commit message as the request, so that a removal that it names passes.
  # git's own remarks in the message, and the diff of `commit -v`, name every file and are no part of the request.
  entry: >-
    bash -c 'git rev-parse --quiet --verify MERGE_HEAD >/dev/null && exit;
    asked=$(sed "/^. -* >8 -*$/,\$d" "${@: -1}" | git stripspace --strip-comments);
    tieout check --staged --project --asked="$asked" "${@:1:$#-1}"' tieout
  language: python
  stages: [commit-msg]
  always_run: true
  minimum_pre_commit_version: "3.2.0"
