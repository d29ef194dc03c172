"""Rows and limits on sizes in; centres and labels out, at a low square error within the limits.

Figures beside the constants are mean changes of the final error at effort 1, over 11 to 39 problems
of 200 to 6,000 rows, with k from 5 to 100 and limits of every kind. "As well" means within 0.05%.
"""
