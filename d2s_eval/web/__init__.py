"""What pages and their requests share: middleware, links, forms and downloads."""
