"""Holds all of our SQL, all card writes, and every use of Anki's private names."""
