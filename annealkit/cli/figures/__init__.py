"""Points, their names and their colours in; figures for print, and a page to explore, out."""
