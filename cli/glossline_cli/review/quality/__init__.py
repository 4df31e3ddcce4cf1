"""The page that shows a type's accuracy."""
