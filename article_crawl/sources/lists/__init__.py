"""Lists that grow in the browser, by a button or by scrolling: on search, front and section pages."""
