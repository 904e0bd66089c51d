"""The web page of `scrapy serve`."""
