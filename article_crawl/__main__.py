from article_crawl.cli import main

main()
