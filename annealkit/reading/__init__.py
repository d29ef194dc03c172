"""Users' files, as people and spreadsheets save them. `read_data` is the one way in."""
