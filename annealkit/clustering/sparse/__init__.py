"""Sparse rows and k in; centres and labels out, without any row being made dense."""
