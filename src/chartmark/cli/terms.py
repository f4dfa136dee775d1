"""The `terms` command, and the options of every command that reads a term list."""

from typing import Annotated

import typer
from typer import Argument, Option

import chartmark
from chartmark.cli import output
from chartmark.cli.parameters import Project
from chartmark.core import LossReport, UsageError

app = typer.Typer()

Terms = Annotated[
    list[str] | None,
    Option("--terms", metavar="LABEL=FILE", help="A term list, text or CSV. Repeat for several."),
]
TermColumn = Annotated[
    str | None, Option(help="The term list's column of terms, if it is not obvious.")
]
SynonymsColumn = Annotated[str | None, Option(help="A term list's column of synonyms, or none.")]
SynonymSeparator = Annotated[
    str | None, Option(help="What stands between synonyms. Default: | or ;")
]
CodeColumn = Annotated[str | None, Option(help="A term list's column of codes, or none.")]
TermsEncoding = Annotated[str, Option(help="The term lists' encoding, such as cp1252.")]
ProjectTerms = Annotated[bool, Option(help="Use the term lists that a project keeps.")]


def list_options(
    term_column: TermColumn = None,
    synonyms_column: SynonymsColumn = None,
    synonym_separator: SynonymSeparator = None,
    code_column: CodeColumn = None,
    terms_encoding: TermsEncoding = "utf-8",
) -> "chartmark.TermOptions":
    """For a command whose --encoding is that of its notes."""
    columns = (term_column, synonyms_column, code_column)
    return chartmark.TermOptions(*columns, terms_encoding, synonym_separator)


@app.command()
def terms(
    project: Project,
    lists: Annotated[
        list[str] | None,
        Argument(metavar="[LABEL=FILE]...", help="Each replaces the label's earlier list."),
    ] = None,
    remove: Annotated[
        list[str] | None, Option(metavar="LABEL", help="Remove this label's list.")
    ] = None,
    term_column: TermColumn = None,
    synonyms_column: SynonymsColumn = None,
    synonym_separator: SynonymSeparator = None,
    code_column: CodeColumn = None,
    encoding: Annotated[
        str, Option("--encoding", "--terms-encoding", help="The lists' encoding, such as cp1252.")
    ] = "utf-8",
) -> None:
    """Give a project lists of known terms to suggest, or show those that it has."""
    from chartmark.api.terms import keep_terms
    from chartmark.distant import TermOptions
    from chartmark.project import term_lists

    files, loss = term_lists.parse(lists or ()), LossReport()
    if both := set(files) & set(remove or ()):
        raise UsageError(f"Either give {min(both)} a list or --remove it, not both.")
    files |= {label: [] for label in remove or ()}
    options = TermOptions(term_column, synonyms_column, code_column, encoding, synonym_separator)
    counts = keep_terms(project, files, options, loss)
    lines = [f"{label}: {output.counted(count, 'term')}" for label, count in counts.items()]
    typer.echo("\n".join(lines) or f"{project} has no term lists.")
    output.show_loss(loss)
