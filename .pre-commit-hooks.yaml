- id: kdeps-test-policies
  name: kdeps-test policy suites
  description: Lint each CyberBoar policy and run its cases
  language: python
  entry: kdeps-test run --only policy
  types: [yaml]
  pass_filenames: false
