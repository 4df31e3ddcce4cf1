"""What both tasks share in judging an answer: verdicts, and the second reading."""
