"""A criterion that prices one object's move in; labels out, by trials over whole clusters."""
