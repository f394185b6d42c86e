"""What a document's text says about its own shape: sentences, clauses, terms and parties."""
