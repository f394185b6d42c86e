"""From a file to a `Document`: its text, source map, sentences and clause tree."""
