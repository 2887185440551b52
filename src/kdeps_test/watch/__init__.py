"""`run --watch`: which suites a change of files bears on, and the loop that runs them again."""
