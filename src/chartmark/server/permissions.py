"""The least role that each route and page needs. A route that is not listed is refused to all."""

from typing import Final

from fastapi import Request

from chartmark.core.errors import ForbiddenError
from chartmark.store.users import Role, User

_ROUTES: Final[dict[Role | None, str]] = {
    None: "GET /login, POST /session",
    "annotator": """
        GET /, GET /{page}, GET /session, DELETE /session, PUT /session/password,
        POST /tasks/next, POST /tasks/note, GET /tasks/recent, GET /tasks/set-aside,
        GET /tasks/{task},
        PUT /tasks/{task}, POST /tasks/{task}/links, POST /tasks/{task}/attributes,
        GET /notes, GET /search, POST /search/queue,
        GET /project, GET /status, GET /rounds, GET /training, GET /final-model""",
    "reviewer": """
        GET /scores, POST /scores, POST /errors,
        GET /sample, POST /sample, PUT /sample,
        GET /agreement, GET /disputes, DELETE /disputes/waiting, GET /disputes/{double},
        PUT /disputes/{double}, GET /mistakes, POST /mistakes, GET /history, GET /report,
        POST /uploads, PUT /uploads/{id}, GET /uploads/{id}, DELETE /uploads/{id}""",
    "admin": """
        PATCH /project, GET /templates, PUT /schema, GET /schema/usage,
        GET /import, POST /import, DELETE /import,
        GET /uploads/{id}/preview, GET /uploads/{id}/columns,
        POST /terms, DELETE /terms, POST /model, DELETE /model,
        GET /formats, POST /exports/corpus, POST /exports/model, POST /exports/history,
        GET /exports/{id}, DELETE /exports/{id},
        POST /results, GET /results, DELETE /results, GET /results/rows, GET /results/download,
        POST /results/wrong, DELETE /final-model, GET /final-model/choices,
        POST /final-model/training, DELETE /final-model/training,
        GET /users, POST /users, PATCH /users, DELETE /users, POST /erasures""",
}
NEEDS: Final = {
    route.strip(): role for role, routes in _ROUTES.items() for route in routes.split(",")
}

PAGES: Final[dict[str, tuple[str, Role]]] = {
    "annotate": ("Annotate", "annotator"),
    "search": ("Find", "annotator"),
    "dashboard": ("Dashboard", "annotator"),
    "review": ("Review", "reviewer"),
    "scores": ("Scores", "reviewer"),
    "results": ("Results", "admin"),
    "record": ("Record", "reviewer"),
    "team": ("Team", "annotator"),
    "setup": ("Set up", "admin"),
}


def require(user: User | None, role: Role) -> None:
    if not (user and user.may(role)):
        raise ForbiddenError(f"This needs the role of {role}. Ask an admin of the project.")


async def check(request: Request) -> None:
    route = f"{request.method} {request.scope['route'].path_format.removeprefix('/api')}"
    if route not in NEEDS:
        raise ForbiddenError("Nobody has been given permission for this.")
    if role := NEEDS[route]:
        require(request.state.user, role)
