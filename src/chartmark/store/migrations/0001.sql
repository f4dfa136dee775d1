CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- A note with no patient id is a patient of its own. The split never changes.
CREATE TABLE patients (
    patient TEXT PRIMARY KEY,
    split TEXT NOT NULL CHECK (split IN ('train', 'validation', 'test'))
) WITHOUT ROWID;

CREATE TABLE notes (
    note INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    patient TEXT NOT NULL REFERENCES patients,
    split TEXT NOT NULL,
    lot INTEGER NOT NULL,  -- A random number: walking it gives samples without sorting.
    words INTEGER NOT NULL,
    revision INTEGER NOT NULL DEFAULT 0,
    confirmed_words INTEGER NOT NULL DEFAULT 0,
    complete INTEGER NOT NULL DEFAULT 0  -- Reviewed from end to end for the schema of today.
);
CREATE INDEX notes_to_do ON notes (split, complete, lot);
CREATE INDEX notes_worked_on ON notes (split, revision) WHERE revision > 0;

-- Apart from notes, so that counting and sampling never read past the texts.
CREATE TABLE texts (
    note INTEGER PRIMARY KEY REFERENCES notes,
    details TEXT NOT NULL,  -- JSON: patient, date, given sentences, other columns.
    text TEXT NOT NULL
);

CREATE VIRTUAL TABLE search USING fts5(
    text, content = texts, content_rowid = note, detail = none, columnsize = 0,
    tokenize = 'unicode61 remove_diacritics 2'
);

CREATE TABLE annotations (
    note INTEGER NOT NULL REFERENCES notes,
    kind TEXT NOT NULL CHECK (kind IN ('entity', 'relation', 'review', 'judgement')),
    body TEXT NOT NULL,
    label TEXT NOT NULL,
    confirmed INTEGER NOT NULL,
    author TEXT NOT NULL,
    PRIMARY KEY (note, kind, body)
) WITHOUT ROWID;
CREATE INDEX annotations_by_label ON annotations (kind, label, confirmed);

-- Another system's output, to be reviewed.
CREATE TABLE suggestions (note INTEGER PRIMARY KEY REFERENCES notes, body TEXT NOT NULL);

CREATE TABLE history (
    event INTEGER PRIMARY KEY AUTOINCREMENT,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    author TEXT NOT NULL,
    action TEXT NOT NULL,
    note INTEGER REFERENCES notes,
    teaches INTEGER NOT NULL,  -- Whether a model trained before it is now out of date.
    detail TEXT NOT NULL
);
CREATE INDEX history_that_teaches ON history (event) WHERE teaches;
CREATE TRIGGER history_is_not_changed BEFORE UPDATE ON history
BEGIN SELECT RAISE(ABORT, 'The history is append-only'); END;
CREATE TRIGGER history_is_not_cut BEFORE DELETE ON history
BEGIN SELECT RAISE(ABORT, 'The history is append-only'); END;

CREATE TABLE tasks (
    task INTEGER PRIMARY KEY AUTOINCREMENT,
    unit TEXT NOT NULL CHECK (unit IN ('passage', 'note', 'pair')),
    note INTEGER NOT NULL REFERENCES notes,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    pair TEXT,
    fingerprint INTEGER NOT NULL,
    reason TEXT NOT NULL,
    requested INTEGER NOT NULL,  -- Asked for by a person, so it goes first and outlives retraining.
    state TEXT NOT NULL CHECK (state IN ('waiting', 'open', 'confirmed', 'skipped', 'flagged')),
    author TEXT,
    offered TEXT,  -- The suggestions first shown.
    pending TEXT,  -- Those neither accepted nor rejected yet.
    comment TEXT NOT NULL DEFAULT '',
    seconds REAL NOT NULL DEFAULT 0,
    finished INTEGER,  -- The event that ended it.
    suggested INTEGER NOT NULL DEFAULT 0,
    accepted INTEGER NOT NULL DEFAULT 0,
    added INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX tasks_in_order ON tasks (state, unit, requested DESC, task);
CREATE INDEX tasks_by_note ON tasks (note);
CREATE INDEX tasks_by_fingerprint ON tasks (fingerprint);

CREATE TABLE models (
    model INTEGER PRIMARY KEY AUTOINCREMENT,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    version TEXT NOT NULL,
    origin TEXT NOT NULL CHECK (origin IN ('trained', 'given')),
    event INTEGER NOT NULL,  -- The last event that it learned from.
    words INTEGER NOT NULL,
    seconds REAL NOT NULL
);

-- Zipped model folders. Only the latest of each origin is kept.
CREATE TABLE model_files (model INTEGER PRIMARY KEY REFERENCES models, archive BLOB NOT NULL);

CREATE TABLE terms (
    label TEXT NOT NULL,
    term TEXT NOT NULL,
    code TEXT
);
CREATE INDEX terms_by_label ON terms (label);
