"""The coordinator, and each learner as stages of dependent task graphs."""
