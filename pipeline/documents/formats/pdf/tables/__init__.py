"""Tables on a page: those with ruled cells, and those whose columns are only aligned."""
