"""Beam transforms over `titlecore`, for use in any pipeline."""
