"""`grade import`: finds the masters in a source, and copies them into a course with settings."""
