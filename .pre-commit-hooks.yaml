- id: falsework-diff
  name: falsework diff
  description: Show the calls that behave differently after this commit.
  entry: falsework diff
  # A change of behaviour is often meant. Set `args: []` to stop the commit on one.
  args: [--exit-zero]
  language: python
  types: [python]
  pass_filenames: false
  require_serial: true
  verbose: true
  stages: [pre-commit]
