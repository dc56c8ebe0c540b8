"""The learned method: a fitted ranker selects title words, and a sentence is shortened round them."""
