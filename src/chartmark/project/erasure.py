"""What must go with erased notes: the models that learned from them, and traces in the file."""

from chartmark.store import Connection, Store, findings, models, settings


def drop_what_was_learned(db: Connection, *, final: bool) -> None:
    """After notes are taken out. Work on them that is under way is not stored either."""
    models.forget(db, "live")
    findings.forget(db)
    models.forget(db, "final", unfinished_only=not final)
    settings.change(db, erasures=settings.load(db).erasures + 1)


def finish_erasing(store: Store) -> None:
    """Wipe what deleting leaves in the file, unless that is done. A crash may have cut it short."""
    with store.reading() as db:
        config = settings.load(db)
    if config.scrubbed != config.erasures:
        store.scrub()
        with store.writing() as db:
            settings.change(db, scrubbed=config.erasures)
