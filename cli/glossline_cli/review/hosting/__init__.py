"""The review page as a function of the stack, behind a sign-in."""
