"""A job as it waits in Redis: a message of Celery's protocol 2, in kombu's wrapping.

Celery's own `send_task` makes a round trip for each job, and took longer than all the rest of a job's scheduling.
"""

from typing import Any

from pydantic_core import to_json

from gridhunt_worker.messages import PROTOCOL, Job

TASK = "gridhunt.run"
QUEUE = f"jobs-v{PROTOCOL}"


def seal(job: Job) -> bytes:
    route = {"exchange": "", "routing_key": QUEUE}
    return to_json(
        {
            "headers": {"task": TASK, "id": job.token},
            "properties": {"delivery_tag": job.token, "delivery_info": route},
            "content-type": "application/json",
            "content-encoding": "utf-8",
            "body": to_json([[job.model_dump_json()], {}, {}]).decode(),
        }
    )


def is_sealed(headers: Any, body: Any) -> bool:
    """Whether Celery would do nothing with this message but run our task on one text."""
    match headers, body:
        case {"task": task, "id": str(), **others}, [[str()], dict() as options, dict() as callbacks]:
            return task == TASK and others.keys() <= {"redelivered"} and not (options or callbacks)
    return False
