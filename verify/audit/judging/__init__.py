"""From a chain in its context to a status for each link. It guesses freely, and only the kernel proves or refutes."""
