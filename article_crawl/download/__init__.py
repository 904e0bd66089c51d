"""Makes every HTTP request: the client, the host gate, robots.txt, the address guard, size limits and the browser.

It keeps what politeness needs of each host in the store. It knows no frontier, and never decides what is fetched.
"""
