"""The method of Chen and Chen: punctuation rules, a title lexicon, and a naive Bayes verifier."""
