"""The web page of `article-crawl serve`."""
