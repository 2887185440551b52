"""What differs between POSIX and Windows: how a text becomes a path, and how a path is shown.

All else works on canonical paths, which are absolute and have `/` between names. On Windows the first name is the
drive letter in lower case, so `C:\\Users\\kim` is `/c/Users/kim`.
"""
