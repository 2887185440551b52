"""Judging one policy case, and putting its verdict into words."""
