"""Where in a submission each exercise's code stands."""
