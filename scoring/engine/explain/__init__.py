"""Explanations: why a design scored as it did, for the app and for static reports."""
