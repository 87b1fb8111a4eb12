"""One claim's entry in the record: its search, its wording, its measured sides and its repairs."""
