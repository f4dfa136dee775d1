"""The recurrent relation model of Liang et al. (2024)."""
