"""`glossline compare`: running models on the same records, and scoring them."""
