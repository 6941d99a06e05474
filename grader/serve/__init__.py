"""`grade serve`: the class page and marking by hand, in the browser."""
