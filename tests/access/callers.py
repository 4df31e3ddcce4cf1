"""A stack with bound services and groups of editors, and a client for each kind of caller."""

import json
from dataclasses import replace

from glossline.client.api import Client
from glossline.contracts.access import EDITOR_HEADER, SignedInEditor
from glossline_cli.deploying.template import ACCOUNT, REGION, Template
from tests.support.stack import SETTINGS
from tests.template.reading import covers, grants, of_kind

BOUND = {
    **SETTINGS,
    "services": {
        "shop": {"roles": ["shop-api"], "sources": ["shop.events"]},
        "blog": {"roles": ["arn:aws:iam::111122223333:role/teams/Blog"]},
        "intranet": {},
    },
    "editors": {
        "staff": {},
        "auditors": {"read_only": True},
        "german": {"languages": ["de"]},
        "german-shop": {"languages": ["de"], "services": ["shop"], "types": ["job"]},
        "polish-readers": {"languages": ["pl"], "read_only": True},
        "shop-readers": {"services": ["shop"], "read_only": True},
        "labels": {"types": ["label"]},
    },
}
_POLICIES = of_kind("IAM::ManagedPolicy")
_STAGE = f"arn:aws:execute-api:{REGION}:{ACCOUNT}:{Template().name('Api')}/v1"


def role(name, account=ACCOUNT, session="session"):
    return f"arn:aws:sts::{account}:assumed-role/{name}/{session}"


def sender(stack, principal, *policies, headers=()):
    """Sends requests as a role with these policies. Emulators ignore IAM, so this applies it."""
    statements = [s for name in policies for s in _POLICIES[name]["PolicyDocument"]["Statement"]]

    def send(request):
        arn = f"{_STAGE}/{request.method}{request.resource.format_map(request.path)}"
        if not any(covers(grant, ("execute-api:Invoke", arn)) for grant in grants(statements)):
            return 403, json.dumps({"error": {"code": "gateway", "message": "IAM refuses it"}})
        request = replace(request, headers={**request.headers, **dict(headers)})
        return stack.local.send(request, principal)

    return send


def client(stack, principal, *policies, any_service=False, headers=()):
    send = sender(stack, principal, *policies, headers=headers)
    return Client(send=send, any_service=any_service)


def signed_in(stack, *groups, policy="EditorPolicy", any_service=True):
    """What the hosted page sends for an editor in these groups."""
    headers = {EDITOR_HEADER: SignedInEditor("anna@example.com", list(groups)).as_header()}
    return client(stack, role("page"), policy, any_service=any_service, headers=headers)
