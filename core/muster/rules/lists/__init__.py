"""Rules on army lists."""
