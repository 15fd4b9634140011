"""evogi: a neuroevolution engine for grammatical inference."""
