"""The `fast` entity model: a linear-chain conditional random field on hashed features."""
