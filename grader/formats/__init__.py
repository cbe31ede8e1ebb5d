"""Files as people save them: text, YAML, tables, dates and file names."""
