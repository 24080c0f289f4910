import tracemalloc

from locutor.metrics.detection import eer, min_dcf


def test_memory_grows_in_step_with_the_trials(rng):
    """At under 100 bytes a trial, ten million trials fit in a gigabyte."""
    for trials in (100_000, 1_000_000):
        scores = rng.normal(2, 1, trials // 10), rng.normal(0, 1, trials - trials // 10)
        eer(scores[0][:10], scores[1][:10]), min_dcf(scores[0][:10], scores[1][:10])  # imports are not counted
        tracemalloc.start()
        eer(*scores), min_dcf(*scores)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 100 * trials
