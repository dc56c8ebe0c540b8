"""How loops are compiled and their machine code kept, and the compiled helpers that both tasks share."""
