"""A service on Python's oslo.messaging. It reads one JSON command a line, and answers each with a line."""
import json
import queue
import sys

import oslo_messaging as messaging
from oslo_config import cfg

cfg.CONF(sys.argv[1:])
messaging.set_transport_defaults("neutron")
transport = messaging.get_rpc_transport(cfg.CONF, allowed_remote_exmods=["oslo_messaging.rpc.dispatcher"])
heard = queue.Queue()


class Endpoint:
    target = messaging.Target(version="2.1", namespace="peer")

    def echo(self, context, **args):
        return {"args": args, "context": context}

    def note(self, context, **args):
        heard.put(args)

    def fail(self, context):
        raise KeyError("missing")


class Sink:
    def info(self, context, publisher_id, event_type, payload, metadata):
        heard.put(dict(metadata, context=context, publisher_id=publisher_id, event_type=event_type, payload=payload))


def serve(topic, server):
    target = messaging.Target(topic=topic, server=server)
    messaging.get_rpc_server(transport, target, [Endpoint()], executor="threading").start()


def listen(topic):
    targets = [messaging.Target(exchange="neutron", topic=topic)]
    bus = messaging.get_notification_transport(cfg.CONF)
    messaging.get_notification_listener(bus, targets, [Sink()], executor="threading").start()


def send(kind, target, method, args={}, context={}, options={}):
    client = messaging.get_rpc_client(transport, messaging.Target(**target), **{"timeout": 30, **options})
    return getattr(client, kind)(context, method, **args)


COMMANDS = {"serve": serve, "listen": listen, "send": send, "hear": lambda: heard.get(timeout=30)}

for line in sys.stdin:
    name, arguments = json.loads(line)
    try:
        answer = {"result": COMMANDS[name](**arguments)}
    except Exception as error:
        kind = getattr(error, "exc_type", type(error).__name__)
        answer = {"error": {"type": kind, "message": str(error)}}
    print(json.dumps(answer), flush=True)
