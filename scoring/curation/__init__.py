"""From raw design files to a balanced collection. `refine`, `rules`, `duplicates` and `sampling` need no Django."""
