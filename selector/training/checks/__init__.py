"""Data checks: each gives a notice with a code, the evidence, and what to do."""
