"""All the code that can make a verdict or a certified figure wrong, beside `lemmacheck.numerics.certified`."""
