"""What differs between two outputs of `tag`."""
