"""Results and lexicons in the forms that other tools read."""
