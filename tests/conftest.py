import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

PROVIDER_SETTINGS = ("AWS_", "ANTHROPIC_", "OPENAI_", "GLOSSLINE_")
DUMMY_AWS = {
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
}


@pytest.fixture(autouse=True)
def no_real_account(request, monkeypatch):
    """Only the live tests may see the developer's credentials."""
    if request.node.get_closest_marker("live"):
        return
    for name in [name for name in os.environ if name.startswith(PROVIDER_SETTINGS)]:
        monkeypatch.delenv(name)
    for name in ("CI", "GITHUB_ACTIONS"):  # They change what `translate` and `check` do.
        monkeypatch.delenv(name, raising=False)
    for name, value in DUMMY_AWS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def stack(monkeypatch, tmp_path):
    from tests.support.stack import Stack

    stack = Stack(monkeypatch, tmp_path / "state")
    yield stack
    stack.local.close()


@pytest.fixture
def glossline(capsys, monkeypatch, tmp_path):
    """The command, in an empty working directory."""
    from tests.support.cli import runner
    from tests.support.models.translating import spare_mock_words

    spare_mock_words(monkeypatch)
    monkeypatch.chdir(tmp_path)
    return runner(capsys)
