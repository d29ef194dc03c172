"""Rows and limits on sizes in; centres and labels out, at a low square error within the limits."""
