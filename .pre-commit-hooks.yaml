- id: muster
  name: muster
  description: Check every catalogue and army list, and fail on a missed version bump.
  entry: muster check --strict --tracked
  language: python
  # A change to one file can break another, and so can deleting one.
  pass_filenames: false
  always_run: true
