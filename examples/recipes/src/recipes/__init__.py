"""The code of docs/recipes.md."""
