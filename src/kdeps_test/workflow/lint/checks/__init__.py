"""The checks, by subject. Each module lists its own in `CHECKS`, and every module in this folder is used.

A check is a function from `Facts` to findings. So a new warning takes a file here and its code's line in `codes.py`.
"""
