"""Questions about a solved model: how it ends, how risky it is, what information is worth."""
