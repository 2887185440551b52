"""What the tests share: builders of files, servers, and ways to run the command."""
