"""Studies, and the people who take them."""
