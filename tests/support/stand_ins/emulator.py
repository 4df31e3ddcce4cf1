"""moto behind one boto3 session, with the template's resources and the records table's stream.

Only that session is emulated, so an engine's own still reaches its provider.
"""

import json
import threading
from itertools import count

from botocore.awsrequest import AWSRequest, AWSResponse
from moto.backends import get_backend
from moto.core.base_backend import BackendDict
from moto.core.botocore_stubber import BotocoreStubber, MockRawResponse

from glossline_cli.deploying.emulator import CREATORS, dummy_session
from glossline_cli.deploying.template import ACCOUNT, REGION


class Emulator:
    """Each service is set up on its first call. moto's state is global, so use one at a time."""

    def __init__(self, template):
        BackendDict.reset()
        self.items = {}
        """The records table, by key."""
        self.stream = []
        self.session = dummy_session()
        self.session.events.register("before-send", self._answer)
        self._template = template
        self._records_table = template.name("RecordsTable")
        self._moto = BotocoreStubber()
        # moto's conditional writes are not atomic by themselves.
        self._lock = threading.RLock()
        self._ready = set()
        self._clients = {}
        self._positions = count(1)

    def client(self, service):
        with self._lock:
            if service not in self._clients:
                self._clients[service] = self.session.client(service)
            return self._clients[service]

    def put(self, url, headers, content):
        """Send a presigned upload. Unlike S3, moto checks neither its signature nor its bytes."""
        request = AWSRequest("PUT", url, dict(headers), content).prepare()
        reply = self._answer("before-send.s3.PutObject", request)
        return reply.status_code, reply.text

    def lose_messages(self):
        for queue in _backend("sqs").queues.values():
            queue._messages.clear()
            queue._pending_messages.clear()

    def _answer(self, event_name, request, **_):
        service, operation = event_name.replace("eventbridge", "events").split(".")[1:]
        with self._lock:
            self._set_up(service)
            status, headers, content = self._moto.process_request(request)
            if operation == "PutItem" and status == 200:
                self._note_write(**json.loads(request.body))
        return AWSResponse(request.url, status, headers, MockRawResponse(content))

    def _set_up(self, service):
        if service in self._ready:
            return
        self._ready.add(service)
        if service == "events":
            self._set_up("sqs")
        CREATORS[service](self._template, self.client(service))
        if service == "sqs":
            # This check counts the whole queue for each message, and no message here grows old.
            _backend("sqs").is_message_valid_based_on_retention_period = lambda *_: True

    def _note_write(self, **request):
        if request["TableName"] == self._records_table:
            new = request["Item"]
            old = self.items.get(new["record"]["S"])
            self.items[new["record"]["S"]] = new
            change = {"Keys": {"record": new["record"]}, "NewImage": new}
            position = {"SequenceNumber": str(next(self._positions))}
            self.stream.append(change | position | ({"OldImage": old} if old else {}))


def _backend(service):
    return get_backend(service)[ACCOUNT][REGION]
