"""Which of a submission's statements run for a graded name."""
