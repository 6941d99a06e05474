"""From the bytes of one file to its statements, with each syntax error kept to its own stretch."""
