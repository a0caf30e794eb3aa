"""Online planners: each grows a tree from the present belief, and picks one move."""
