# The assignment is what these tests grade, and none of them.
collect_ignore = ["solutions"]
