"""Proving what a catalogue's rules allow. Only `program` and `solving` touch the solver.

Nothing is possible until the validator accepts a list, and nothing is impossible until the solver
refutes a program that every legal list would satisfy. All else is `Undecided`.
"""
