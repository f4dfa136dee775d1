"""The `user` commands."""

import sys
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import chartmark
from chartmark.cli import output
from chartmark.cli.parameters import AsJson, Project

app = typer.Typer()
user = typer.Typer(
    help="Manage a project's accounts. Working alone needs none.", no_args_is_help=True
)
app.add_typer(user, name="user")

Name = Annotated[str, Argument(help="The person's name.", show_default=False)]
Role = Literal["annotator", "reviewer", "admin"]


def _password() -> str:
    """Never an option, because other users can read a command line."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    return sys.stdin.readline().rstrip("\r\n")


@user.command()
def add(
    project: Project,
    name: Name,
    role: Annotated[Role | None, Option(help="Default: annotator, or admin for the first.")] = None,
) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    added = chartmark.add_user(project, name, _password(), role)
    typer.echo(f"Added {added.name} as {added.role}.")


@user.command("list")
def list_users(project: Project, as_json: AsJson = False) -> None:
    """Show the accounts."""
    found = chartmark.list_users(project)
    if as_json:
        output.show_json([each._asdict() for each in found])
    elif found:
        output.show_table(("Name", "Role"), found)
    else:
        typer.echo(f"{project} has no accounts.")


@user.command()
def password(project: Project, name: Name) -> None:
    """Set a new password, and end the person's sessions."""
    chartmark.change_user(project, name, password=_password())
    typer.echo(f"Changed the password of {name}.")


@user.command()
def role(project: Project, name: Name, role: Annotated[Role, Argument(show_default=False)]) -> None:
    """Give a person another role."""
    chartmark.change_user(project, name, role=role)
    typer.echo(f"{name} is now {role}.")


@user.command()
def remove(project: Project, name: Name) -> None:
    """Remove an account. The person's work stays."""
    chartmark.remove_user(project, name)
    typer.echo(f"Removed {name}.")
