"""The Python library. Import its names from `glossline`, which loads each on first use."""
