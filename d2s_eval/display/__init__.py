"""Drawing texts as HTML: as written, as code, or as Markdown with code, tables and mathematics."""
