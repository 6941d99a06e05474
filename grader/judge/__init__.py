"""Runs an assignment's checks against code in the sandbox, and scores it."""
