"""Runs inside the vendor's interpreter and reports what it sees.

Standard library only, Python 3.8 and newer. The tool never imports this package: it starts
`launch.py`, which loads it under a private name so that nothing of ours is on the vendor's path.
"""
