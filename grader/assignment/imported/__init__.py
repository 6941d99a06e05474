"""Masters that were written for nbgrader or Otter. They are read as they are, at each load."""
