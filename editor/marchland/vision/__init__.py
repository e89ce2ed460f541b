"""What each player knows and sees."""
