"""One reader for each kind of file. Each gives a table of cells."""
