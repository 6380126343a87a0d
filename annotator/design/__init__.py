"""Designs, entries and their file formats. Nothing here needs Django."""
