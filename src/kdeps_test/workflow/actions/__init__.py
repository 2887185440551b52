"""The resource types, and the components that come with kdeps.

Each type is one module, which ends in its `ResourceType`, and one line of `registry.py`.
"""
