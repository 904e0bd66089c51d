"""How complete each site's collection is, and why its crawl stopped. It only reads the store."""
