name: kdeps-test
description: Gate pull requests on kdeps workflow tests and CyberBoar policy tests
branding:
  icon: check-circle
  color: green
# generated: interface (scripts/generate.py)
inputs:
  paths:
    description: "Files or folders to search. In the action, write one on each line. Default: ."
  policy:
    description: "Test this policy, and nothing else unless paths are given."
  cases:
    description: "The cases file for that policy."
  only:
    description: "Run one kind of suite (policy or workflow). Default: both"
  filter:
    description: "Run the cases whose name holds this text. For several texts, repeat the flag or write one on each line. Default: all"
  fail-fast:
    description: "Stop each suite at its first failure. Default: false"
  strict:
    description: "Fail on warnings. Default: false"
  edition:
    description: "The version of kdeps to imitate (v2.15, v2 or v3). Default: guessed"
  engine:
    description: "What runs the workflows: the built-in engine, your own kdeps, or both, which must then agree (builtin, kdeps or both). Default: builtin"
  kdeps-path:
    description: "Your kdeps program. Default: kdeps on PATH"
  junit-file:
    description: "Write a JUnit XML report here, or with - to standard output. Default: none; in the action, kdeps-test-results/junit.xml"
  json-file:
    description: "Write the JSON report here, or with - to standard output. Default: none; in the action, kdeps-test-results/results.json"
  summary-file:
    description: "Write the Markdown summary here, or with - to standard output. Default: none"
  sarif-file:
    description: "Write a SARIF report of the failures here, or with - to standard output. Default: none"
  settings:
    description: "The settings file. Default: kdeps-test.yaml"
  recordings:
    description: "Record or replay HTTP and chat calls; auto replays where a workflow has recordings (auto, record, replay or off). Default: auto"
  download-models:
    description: "Fetch a local model that is missing. Default: false"
  base-url:
    description: "Send the workflow cases to this running server."
  base:
    description: "Compare with this git revision, and fail on a loosening; none turns this off. Default: on GitHub, the base of the pull request"
  allow-loosening:
    description: "Report loosenings without failing, like the pull request label of this name. Default: false"
  audit-log:
    description: "With base: count the calls in this CyberBoar log that change."
  min-coverage:
    description: "Fail if the cases reach less than this share of any policy or workflow."
  mutate:
    description: "Fail if a policy rule could be removed without any case noticing. Default: false"
  jobs:
    description: "How many suites run side by side. Default: the number of CPUs"
  shard:
    description: "Split the suites into N shards, and run shard I. Default: 1/1"
  verbose:
    description: "Show every case, with its requests, outputs, outgoing calls and answers. Default: false"
  debug:
    description: "Show the traceback of a crash, and each suite's standard error. Default: false"
  api-auth-token:
    description: "The value of KDEPS_API_AUTH_TOKEN; pass it from secrets. Default: a throwaway token"
  working-directory:
    description: "Where to start. Default: ."
outputs:
  exit-code:
    description: "0 if all passed, 1 if not, 2 for incorrect inputs"
  passed:
    description: "How many cases passed"
  failed:
    description: "How many cases got a wrong answer"
  errors:
    description: "How many cases could not run; a file that cannot load counts as one"
  skipped:
    description: "How many cases were not run, as after fail-fast"
  junit-file:
    description: "The JUnit XML report, relative to the workspace"
  json-file:
    description: "The JSON report, relative to the workspace"
  sarif-file:
    description: "The SARIF report, if one was asked for"
# end generated
runs:
  using: docker
  image: Dockerfile
