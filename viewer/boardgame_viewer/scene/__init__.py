"""What stands on the table, and where it is seen from."""
