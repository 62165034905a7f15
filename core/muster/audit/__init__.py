"""Proving what a catalogue's rules allow, with an integer program. Start at `auditor`.

Nothing is possible until the validator accepts a list, and nothing is impossible until the solver
refutes a program that every legal list would satisfy. All else is `Undecided`.
"""
