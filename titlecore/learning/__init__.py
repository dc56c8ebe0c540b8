"""What the learned methods of both tasks share: one network, its optimiser, and features by name."""
