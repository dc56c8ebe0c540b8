"""The model directory: its versions, what was counted into them, and the tables derived from that."""
