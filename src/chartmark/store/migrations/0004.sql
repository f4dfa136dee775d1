-- Hashes of a note's wording and of its patient, from `core.held_out`. A note is withheld, and
-- treated as if it were not there, if it is kin to, or a copy of, a note of a more guarded split.
ALTER TABLE notes ADD COLUMN wording INTEGER;
ALTER TABLE notes ADD COLUMN kin INTEGER;
ALTER TABLE notes ADD COLUMN withheld INTEGER NOT NULL DEFAULT 0;
UPDATE notes SET
    wording = (SELECT wording(text) FROM texts WHERE texts.note = notes.note),
    kin = iif(patient LIKE 'patient %', kin(substr(patient, 9)), NULL);
CREATE INDEX notes_by_wording ON notes (wording, kin ISNULL, split, withheld);
CREATE INDEX notes_by_kin ON notes (kin, split, withheld) WHERE kin NOTNULL;
UPDATE notes SET withheld = 1 WHERE note IN (
    SELECT note FROM notes AS own, (SELECT 'validation' AS above UNION SELECT 'test')
    WHERE own.split IN ('train', 'validation') AND own.split != above AND (
        EXISTS (SELECT 1 FROM notes WHERE kin = own.kin AND split = above)
        OR EXISTS (
            SELECT 1 FROM notes
            WHERE wording = own.wording AND (kin ISNULL) = (own.kin NOTNULL) AND split = above)
        OR own.kin ISNULL AND own.words >= 20 AND EXISTS (
            SELECT 1 FROM notes WHERE wording = own.wording AND (kin ISNULL) = 1 AND split = above)));
INSERT INTO history (author, action, teaches, detail)
SELECT 'chartmark', 'withhold', 1, json_object('notes', count(*))
FROM notes WHERE withheld AND split = 'train' AND revision > 0 GROUP BY split;

CREATE TABLE users (
    name TEXT PRIMARY KEY,
    folded TEXT NOT NULL UNIQUE,  -- The name as it is compared.
    role TEXT NOT NULL CHECK (role IN ('annotator', 'reviewer', 'admin')),
    password TEXT NOT NULL  -- An argon2 hash.
) WITHOUT ROWID;

CREATE TABLE sessions (
    token TEXT PRIMARY KEY,  -- Its SHA-256, so that a backup signs nobody in.
    name TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    began REAL NOT NULL,
    used REAL NOT NULL
) WITHOUT ROWID;

-- A text that two people annotate apart. Each version stays in its task until one is settled.
CREATE TABLE doubles (
    double INTEGER PRIMARY KEY AUTOINCREMENT,
    state TEXT NOT NULL CHECK (state IN ('open', 'disputed', 'agreed', 'settled', 'single')),
    calibration INTEGER NOT NULL
);
CREATE INDEX doubles_by_state ON doubles (state);

ALTER TABLE tasks ADD COLUMN queue TEXT NOT NULL DEFAULT 'passage';
ALTER TABLE tasks ADD COLUMN labels TEXT;  -- JSON, where only some labels are asked for.
ALTER TABLE tasks ADD COLUMN blind INTEGER NOT NULL DEFAULT 0;  -- It gets no suggestions.
ALTER TABLE tasks ADD COLUMN leased REAL NOT NULL DEFAULT 0;  -- Until when, in Unix time.
ALTER TABLE tasks ADD COLUMN double INTEGER REFERENCES doubles;
ALTER TABLE tasks ADD COLUMN version TEXT;  -- Its author's own annotations, in a double.
ALTER TABLE tasks ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;  -- Of that version.
ALTER TABLE tasks ADD COLUMN edits TEXT;  -- JSON: its corrections by label, for the rule to stop.
UPDATE tasks SET queue = unit, blind = (SELECT split = 'test' FROM notes WHERE note = tasks.note);
DROP INDEX tasks_in_order;
CREATE INDEX tasks_in_order ON tasks (state, queue, requested DESC, task);
CREATE INDEX tasks_by_double ON tasks (double, author) WHERE double NOTNULL;
CREATE INDEX tasks_doubled_by ON tasks (author) WHERE double NOTNULL;

-- The words that the queues have handed out, and the last lot that their random draw reached.
CREATE TABLE effort (
    split TEXT PRIMARY KEY,
    words INTEGER NOT NULL DEFAULT 0,
    lot INTEGER NOT NULL DEFAULT -1
) WITHOUT ROWID;
INSERT INTO effort (split) VALUES ('train'), ('validation'), ('test');

-- The test notes, sorted for the sample of a rare event.
CREATE TABLE strata (
    stratum TEXT NOT NULL,
    lot INTEGER NOT NULL,
    note INTEGER NOT NULL UNIQUE REFERENCES notes,
    PRIMARY KEY (stratum, lot, note)
) WITHOUT ROWID;

-- What was worked out from the rest, and could be again: scores, errors, the signal to stop.
CREATE TABLE findings (name TEXT PRIMARY KEY, body TEXT NOT NULL);

-- Hashes of erased patients and notes, so that the next import does not bring them back.
CREATE TABLE erased (key INTEGER PRIMARY KEY);

CREATE INDEX history_by_note ON history (note) WHERE note NOTNULL;
CREATE INDEX history_by_action ON history (action);
DROP TRIGGER history_is_not_cut;
CREATE TRIGGER history_is_not_cut BEFORE DELETE ON history
WHEN old.note ISNULL OR EXISTS (SELECT 1 FROM texts WHERE note = old.note)
BEGIN SELECT RAISE(ABORT, 'The history is append-only'); END;
