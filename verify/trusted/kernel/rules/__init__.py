"""The rules of inference. A step names a rule and its data; it reduces a case to subcases, such that if the case has a
point then so has one of them."""
