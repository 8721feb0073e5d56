"""What a study asks, of whom, and in which order. No Django."""
