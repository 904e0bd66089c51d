"""Empties search archives: reads their result lists, and narrows the date window when one stalls."""
