from locutor.benchmark import every_method
from locutor.methods.step import Background


def test_a_method_is_charged_for_its_own_time_and_not_for_the_steps_before_it(monkeypatch):
    now = [0]
    monkeypatch.setattr(every_method.time, "process_time", lambda: now[0])

    def spending(seconds, items):
        for item in items:
            now[0] += seconds
            yield item

    clock = every_method.Clock()
    fit = clock.watching("training", lambda background: list(spending(1, background)))
    assert fit(Background(lambda: spending(100, "abc"))) == list("abc")
    assert list(spending(1000, clock.watching("use", spending)(10, spending(100, "ab")))) == list("ab")
    assert (clock.seconds["training"], clock.seconds["use"]) == (3, 20)
