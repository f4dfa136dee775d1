"""The random forest of Liang et al. (2024)."""
