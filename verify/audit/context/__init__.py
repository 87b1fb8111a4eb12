"""What a document says round each of its formulas, gathered from its outline without reading any mathematics."""
