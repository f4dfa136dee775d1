-- An entity's name within its note, which it keeps through edits. Null until the note is edited.
ALTER TABLE annotations ADD COLUMN id TEXT;

-- A CHECK cannot be altered, so the table is made again with the states of `store/states.py`.
CREATE TABLE new_tasks (
    task INTEGER PRIMARY KEY AUTOINCREMENT,
    unit TEXT NOT NULL CHECK (unit IN ('passage', 'note', 'pair')),
    note INTEGER NOT NULL REFERENCES notes,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    pair TEXT,
    fingerprint INTEGER NOT NULL,
    reason TEXT NOT NULL,
    requested INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (
        state IN ('waiting', 'open', 'skipped', 'flagged', 'awaiting', 'confirmed', 'closed')),
    author TEXT,
    offered TEXT,
    pending TEXT,
    comment TEXT NOT NULL DEFAULT '',
    seconds REAL NOT NULL DEFAULT 0,
    finished INTEGER,
    suggested INTEGER NOT NULL DEFAULT 0,
    accepted INTEGER NOT NULL DEFAULT 0,
    added INTEGER NOT NULL DEFAULT 0,
    round INTEGER,
    deleted INTEGER,
    changed INTEGER,
    queue TEXT NOT NULL DEFAULT 'passage',
    labels TEXT,
    blind INTEGER NOT NULL DEFAULT 0,
    leased REAL NOT NULL DEFAULT 0,
    double INTEGER REFERENCES doubles,
    version TEXT,
    revision INTEGER NOT NULL DEFAULT 0,  -- Of the version or else, with a base, of the note.
    edits TEXT,
    prior TEXT,  -- The part of `offered` that was a person's work already.
    base TEXT  -- The note as it was before this task's edits, until the task ends.
);
INSERT INTO new_tasks SELECT *, NULL, NULL FROM tasks;
DELETE FROM sqlite_sequence WHERE name = 'new_tasks';
UPDATE sqlite_sequence SET name = 'new_tasks' WHERE name = 'tasks';
DROP TABLE tasks;
ALTER TABLE new_tasks RENAME TO tasks;
CREATE INDEX tasks_in_order ON tasks (state, queue, requested DESC, task);
CREATE INDEX tasks_by_note ON tasks (note);
CREATE INDEX tasks_by_fingerprint ON tasks (fingerprint);
CREATE INDEX tasks_by_round ON tasks (round, added, deleted, changed) WHERE round NOTNULL;
CREATE INDEX tasks_by_double ON tasks (double, author) WHERE double NOTNULL;
CREATE INDEX tasks_doubled_by ON tasks (author) WHERE double NOTNULL;

-- Earlier formats told a person's work in an offer by its lack of a score.
UPDATE tasks SET prior = (
    SELECT json_group_array(json(value)) FROM json_each(offered)
    WHERE json_extract(value, '$[1]') LIKE '%,null]')
WHERE offered NOTNULL;
UPDATE tasks SET state = 'awaiting' WHERE state = 'confirmed'
    AND double IN (SELECT double FROM doubles WHERE state IN ('open', 'disputed'));

INSERT OR IGNORE INTO settings SELECT 'term_counts', counts FROM (
    SELECT json_group_object(label, n) AS counts
    FROM (SELECT label, count(DISTINCT lower(term)) AS n FROM terms GROUP BY label))
WHERE counts != '{}';

CREATE INDEX notes_by_patient ON notes (patient);

-- The imports that could still be undone.
CREATE TABLE imports (
    import INTEGER PRIMARY KEY AUTOINCREMENT,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    event INTEGER NOT NULL,  -- The last event before it.
    settings TEXT NOT NULL  -- JSON: those that it changed, as they were before and after.
);

-- What each gave to a note: its text, its annotations or its suggestions.
CREATE TABLE imported (
    import INTEGER NOT NULL REFERENCES imports ON DELETE CASCADE,
    part TEXT NOT NULL CHECK (part IN ('note', 'annotations', 'suggestions')),
    note INTEGER NOT NULL,
    PRIMARY KEY (import, part, note)
) WITHOUT ROWID;
