"""Reading what design tools export. `sources` is the way in."""
