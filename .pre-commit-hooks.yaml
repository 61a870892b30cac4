- id: pathrule-staged
  name: pathrule (staged changes keep to the rules)
  entry: pathrule check --staged
  language: python
  pass_filenames: false
  # A commit that only deletes files names none, and may still break a rule.
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0

- id: pathrule-check
  name: pathrule (knowledge is sound)
  entry: pathrule check
  language: python
  pass_filenames: false
  # Any change can break knowledge, such as one to an instruction file that is read in place.
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
