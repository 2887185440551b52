"""Gate pull requests on kdeps workflow tests and CyberBoar policy tests."""

__version__ = "0.1.0"
