"""The published method of Banko, Mittal and Witbrock (BMW): select title words, then order them."""
