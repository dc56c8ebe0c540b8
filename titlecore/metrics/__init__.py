"""Measures of accuracy, and their intervals."""
