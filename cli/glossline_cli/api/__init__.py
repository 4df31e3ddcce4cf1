"""Opening the stack that a command works on, and answering its requests in this process."""
