import threading
from types import SimpleNamespace

from glossline_cli.review.site import BackgroundWork


def test_closing_ends_a_long_backlog_between_two_batches(monkeypatch):
    monkeypatch.setattr("glossline_cli.review.site.PATIENCE_SECONDS", 0)
    began = threading.Event()

    def endless(on_progress):
        began.set()
        while True:
            on_progress()

    work = BackgroundWork(SimpleNamespace(finish_work=endless))
    work.start()
    began.wait()
    assert work.running

    work.close()

    assert not work.running
