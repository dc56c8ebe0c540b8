"""Text as arrays of code points: folding, hashing, words and languages."""
