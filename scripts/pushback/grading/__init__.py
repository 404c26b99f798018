"""Deciding what a reply commits to: the rules, and the user's own labels."""
