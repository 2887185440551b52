"""From a path to a validated `Workflow`. `loader.load` is the way in."""
