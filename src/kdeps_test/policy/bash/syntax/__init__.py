"""A Bash parser that accepts the dialect of mvdan.cc/sh, the one CyberBoar reads, also where that departs from Bash."""
