"""A parser for PowerShell 7, less the constructs that CyberBoar refuses."""
