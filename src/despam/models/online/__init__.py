"""The default model: hashed n-grams, weighed by a margin learner that learns as it goes."""
