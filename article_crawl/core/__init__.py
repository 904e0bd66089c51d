"""What every other package shares: URLs, records, responses, settings, users' tables, errors and the process pool.

It imports no other package of ours, and knows neither Scrapy nor the database.
"""
