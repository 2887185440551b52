"""Running a workflow's cases. A case is attempts, then checks, then a verdict.

`script` says what a case sends and checks. `running` makes its attempts through a `Sender`, each of which yields an
`Observation`. `assertions`, `judges` and `accidents` look at an observation, and `verdict` sums up the attempts.
"""
