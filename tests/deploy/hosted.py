"""A stack on ministack that serves the review page behind Cognito, and its invited editors."""

import json
import re
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

from tests.deploy import phrasebook
from tests.deploy.tools import (
    GLOSSLINE,
    PARAMETERS,
    Deployment,
    ministack,
    run,
    sam_build,
    sam_deploy,
)
from tests.support.browser import press
from tests.support.models.model_server import ModelServer

SETTINGS = {
    "types": {
        "label": {"translate": {"fields": ["text"], "languages": ["de", "fr"], "proofread": 0}},
        "note": {"translate": {"fields": ["text"], "languages": ["fr"], "proofread": 0}},
    },
    "editors": {"staff": {}, "german": {"languages": ["de"]}},
}
PASSWORD = "Chosen-by-the-editor-1"


@contextmanager
def hosted_stack(folder):
    (folder / "glossline.json").write_text(json.dumps(SETTINGS))
    sam_build(folder / "build", GLOSSLINE_CONFIG=str(folder / "glossline.json"))
    # Browsers resolve every name under `localhost` to this machine, and keep secure cookies for it.
    with ModelServer(phrasebook.answer) as models, ministack(folder, models, "localhost") as url:
        sam_deploy(url, folder / "build", parameters={**PARAMETERS, "ReviewPage": "cognito"})
        yield Deployment(url)


def command(deployment, *arguments, check=True):
    line = (GLOSSLINE, *arguments, "--stack", deployment.stack)
    return run(*line, check=check, **deployment.variables)


def mails_to(deployment, email):
    with build_opener(ProxyHandler({})).open(f"{deployment.url}/_ministack/ses/messages") as reply:
        [mails] = json.load(reply)["messages"].values()
    return [mail["BodyText"] for mail in mails if email in mail["To"]]


def invited(deployment, email, group):
    """Returns the address and the first password that the editor is mailed."""
    command(deployment, "invite", email, "--group", group)
    return re.search(r"at (\S+) .* is (\S+)", mails_to(deployment, email)[-1]).groups()


def give_password(page, email, password):
    page.get_by_label("Username").fill(email)
    page.get_by_label("Password").fill(password)
    press(page, "Sign in")


def sign_in_first_time(page, email, first_password):
    give_password(page, email, first_password)
    page.get_by_label("New password", exact=True).fill(PASSWORD)
    page.get_by_label("Confirm new password").fill(PASSWORD)
    press(page, "Update password")
    page.get_by_role("button", name="Sign out").wait_for()
    page.wait_for_load_state()  # Its buttons work only once the scripts have come.
