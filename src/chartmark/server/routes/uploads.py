"""Routes that receive files. What is done with them is a request of its own."""

from typing import Annotated

from fastapi import APIRouter, Header, Query, Request
from starlette.requests import ClientDisconnect

from chartmark.core import ChartmarkError
from chartmark.core.messages import Message
from chartmark.server.routes import Files
from chartmark.workbench.transfer.files import Transfer

router = APIRouter(tags=["uploads"])


class Upload(Message):
    id: str
    files: int
    size: int
    task: str
    """During an import, `Checking` or `Importing`."""
    done: int
    """The notes that this task has been through."""
    total: int | None


def _view(t: Transfer) -> Upload:
    return Upload(id=t.id, files=len(t.files), size=t.size, task=t.task, done=t.done, total=t.total)


@router.post("/uploads")
def start_upload(files: Files) -> Upload:
    """An empty upload, for up to 20 GB in 500,000 files. It is removed once used."""
    return _view(files.start())


_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


@router.put("/uploads/{id}", openapi_extra={"requestBody": {"content": _FILE}})
async def add_file(
    files: Files,
    request: Request,
    id: str,
    name: Annotated[str, Query(max_length=1000)],
    content_length: Annotated[int, Header(include_in_schema=False)] = 0,
) -> Upload:
    """Add the request's body as the file `name`, a relative path with `/` between its parts."""
    transfer = files.get(id)
    transfer.check_room(content_length)
    try:
        with transfer.receiving(name) as file:
            async for chunk in request.stream():
                transfer.write(file, chunk)
    except ClientDisconnect:
        raise ChartmarkError(f"{name!r} was cut short. Send it again.") from None
    return _view(transfer)


@router.get("/uploads/{id}")
async def get_upload(files: Files, id: str) -> Upload:
    """What has arrived, and how far its import has come."""
    return _view(files.get(id))


@router.delete("/uploads/{id}")
def remove_upload(files: Files, id: str) -> None:
    """Remove an upload that will not be used."""
    files.remove(id)
