"""Proofs about means and chances, beyond what they share with sums. `methods` lists them for the schedule."""
