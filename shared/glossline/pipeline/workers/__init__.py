"""Filling open cells: what the translate and extract functions do."""
