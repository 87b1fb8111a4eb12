"""From the grammar's tree of tokens to a written term. Each module adds the rules for one kind of notation."""
