"""Headlining: choosing the title words of a document, and writing a headline."""
