"""Folders and archives: walking them safely, and what names and first lines say."""
