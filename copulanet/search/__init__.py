"""Structure learners, as plain functions that ask questions in batches."""
