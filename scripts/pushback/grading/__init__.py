"""Deciding a reply's outcome: by the rules, the scorer, a judge or the user's own labels. `grader.py` joins them."""
