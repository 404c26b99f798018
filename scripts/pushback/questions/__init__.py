"""Reading questions from their sources, and checking, ranking and splitting them."""
