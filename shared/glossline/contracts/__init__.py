"""What comes in and goes out: saves, events and replies, with their validation."""
