"""The experiments of Lasserre (2022), sections 7.4 and 8.5."""
