"""Markdown and MDX pages."""
