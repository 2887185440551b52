"""The two glob dialects of a policy, one for paths and one for words, on one matcher."""
