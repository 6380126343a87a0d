"""Ranking and comparing the runs on a release."""
