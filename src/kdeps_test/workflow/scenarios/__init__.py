"""Scenarios: cases of several steps, in files of our own named `NAME.scenarios.yaml`.

`files` finds them, and `loading` checks them and gives each as a `Script`, which runs like any other case.
"""
