"""What the neural taggers share: a CRF over the states of a network, and its training."""
