"""Holds one module for each thing that a user does.

An operation reads the collection, has the lower layers compute the result, and writes once.
"""
