"""What a user can ask for: in each module, its options and one function from inputs to a result."""
