"""`classify`: picking a node of a taxonomy for a record, and then filling the node's attributes."""
