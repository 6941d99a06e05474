"""Finds submissions that share what few others have. It reads code and never runs any."""
