"""What an author does with an assignment: start it, build its handout, prove it and pack it."""
