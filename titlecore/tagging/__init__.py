"""Finds the titles of works in Chinese text."""
