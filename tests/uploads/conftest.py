import pytest

from glossline.documents import sandbox
from tests.uploads.invoices import WITH_INVOICES


@pytest.fixture
def stack(stack):
    stack.deploy(WITH_INVOICES)
    stack.use(backup_seconds=0)  # Otherwise a replaced file is kept for the table's backups.
    return stack


@pytest.fixture
def files_read(monkeypatch):
    """The bytes of each file that the real reader was given."""
    contents, read = [], sandbox.read

    def noting(content, seconds):
        contents.append(content)
        return read(content, seconds)

    monkeypatch.setattr(sandbox, "read", noting)
    return contents
