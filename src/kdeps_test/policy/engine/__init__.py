"""Decide actions: `Engine(policy, Inspector(disk)).decide(action)` gives a `Verdict`.

An `Inspector` learns and remembers all that does not depend on a policy: the shell analysis, the forms of a path,
what a folder holds, the credentials in a command. Engines that share one analyse each action once.
"""
