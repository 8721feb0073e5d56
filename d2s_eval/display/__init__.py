"""Drawing texts as HTML: as written, or as Markdown with code, tables and mathematics."""
