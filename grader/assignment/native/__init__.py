"""Our own kind of master: a script or notebook with solution markers, and tests beside it."""
