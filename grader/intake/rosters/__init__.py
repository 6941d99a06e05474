"""Class lists, and which row belongs to which submission."""
