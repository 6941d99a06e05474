"""Lets plain `pytest` run the checks of an assignment."""
