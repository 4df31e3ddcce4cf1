"""Whatever the order of uploads, saves and deletes, a file is kept exactly while it is needed."""

from contextlib import suppress
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from glossline.aws.files import S3Files
from glossline.contracts.files import id_of
from glossline.errors import GlosslineError
from glossline.pipeline.files import UNSAVED_UPLOAD_SECONDS, StoredFile, check_due_files
from tests.uploads.invoices import invoice

RECORDS, FILES = st.sampled_from("12"), st.sampled_from("abc")
STEPS = st.one_of(
    st.tuples(st.just("upload"), FILES),
    st.tuples(st.just("save"), RECORDS, st.sets(FILES)),
    st.tuples(st.just("delete"), RECORDS),
    st.tuples(st.just("a day passes")),
)
RUNS = count()


def is_kept(stack, content):
    return StoredFile.of(None, id_of(content)).is_uploaded(stack.services)


def pass_a_day(stack):
    stack.clock.sleep(UNSAVED_UPLOAD_SECONDS + 5)
    check_due_files(stack.services)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, min_size=8, max_size=12))
def test_a_file_is_kept_only_for_a_record_or_a_recent_upload(stack, steps):
    run = next(RUNS)
    contents = {name: f"{run} {name}".encode() for name in "abc"}
    unsaved, named, needed = set(), {}, set()
    for step in [("upload", "a"), ("upload", "b"), *steps]:
        match step:
            case "upload", name:
                stack.api.upload(contents[name])
                unsaved.add(name)
            case "save", record, names:
                named[record] = names & needed
                ids = [id_of(contents[name]) for name in sorted(named[record])]
                stack.save(invoice(ids, f"{run}-{record}"))
                unsaved -= named[record]
            case "delete", record:
                stack.delete("invoice", f"{run}-{record}")
                named.pop(record, None)
            case _:
                pass_a_day(stack)
                unsaved.clear()
        needed = unsaved.union(*named.values())
        assert {name for name in contents if is_kept(stack, contents[name])} == needed


@pytest.fixture
def interrupt(monkeypatch):
    """Returns a function that runs `first`, and `second` before one of its calls to the bucket.

    That function returns False if `first` makes no such call.
    """
    before_calls = []

    def preceded(method):
        def call(*arguments):
            if before_calls and (action := before_calls.pop(0)):
                action()
            return method(*arguments)

        return call

    for name in ("put", "get", "names", "erase"):
        monkeypatch.setattr(S3Files, name, preceded(getattr(S3Files, name)))

    def run(first, second, calls_before):
        before_calls[:] = [None] * calls_before + [second]
        first()
        has_run = not before_calls
        before_calls.clear()
        return has_run

    return run


@pytest.mark.parametrize("is_save_first", [True, False])
def test_a_save_that_meets_an_erasure_is_refused_or_keeps_its_file(stack, interrupt, is_save_first):
    def meet(calls_before):
        content, old, new = b"%d" % calls_before, f"old{calls_before}", f"new{calls_before}"
        stack.save(invoice(stack.api.upload(content), old))

        def save():
            with suppress(GlosslineError):
                stack.save(invoice(id_of(content), new))

        def delete():
            stack.delete("invoice", old)

        first, second = (save, delete) if is_save_first else (delete, save)
        if not interrupt(first, second, calls_before):
            return None
        pass_a_day(stack)
        is_saved = stack.stored("invoice", new).exists
        assert is_kept(stack, content) == is_saved
        return is_saved

    outcomes = set()
    for calls_before in count():
        if (is_saved := meet(calls_before)) is None:
            break
        outcomes.add(is_saved)
    assert outcomes == {True, False}
