"""Tables of points: reading them, the roles of their columns, and scaling."""
