"""Apple's three kinds of catalog."""
