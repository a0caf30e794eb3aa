"""Each question that a user can ask, answered as a report that the terminal and the window both show."""
