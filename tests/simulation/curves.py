"""Made-up learning curves."""

from chartmark.simulation.steps import Step


def run(strategy, scores, *, seed=0, words=1000, model="fast", unit="pair"):
    """Steps of 100 examples and of `words` words each, with these F1 scores."""
    return [
        Step(
            *(model, strategy, seed, n - 1, 100 * n, n / 10, words * n, n / 20, n / 25),
            *(f1, f1, f1, float(n), "relations", unit),
        )
        for n, f1 in enumerate(scores, 1)
    ]
