"""Lists all results of a site's search: reads the result pages, and narrows the date window when a list stalls.

Only `walker` downloads or drives the browser; the rest works on the HTML and dates that it passes in.
"""
