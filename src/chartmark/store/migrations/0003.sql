-- A stretch of work on the training notes. Rounds are numbered from 1 without gaps.
CREATE TABLE rounds (
    round INTEGER PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('annotated', 'imported', 'earlier')),
    began TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    ended TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')),
    words INTEGER NOT NULL DEFAULT 0,
    expert_seconds REAL NOT NULL DEFAULT 0,
    training_seconds REAL NOT NULL DEFAULT 0
);

-- The round's last model, on the validation notes that were confirmed by then.
CREATE TABLE round_scores (
    round INTEGER PRIMARY KEY REFERENCES rounds,
    entity_f1 REAL NOT NULL,
    relation_f1 REAL,
    notes INTEGER NOT NULL,
    entities INTEGER NOT NULL
);

-- Set only for the confirmed entities, and the confirmed tasks, of training notes.
ALTER TABLE annotations ADD COLUMN round INTEGER;
ALTER TABLE tasks ADD COLUMN round INTEGER;

-- Corrections. `added` counts the changed ones too. Null where they were not counted.
ALTER TABLE tasks ADD COLUMN deleted INTEGER;
ALTER TABLE tasks ADD COLUMN changed INTEGER;

-- All the work so far becomes the first round.
INSERT INTO rounds (kind, began, words, expert_seconds, training_seconds)
SELECT
    'earlier',
    time,
    (SELECT total(confirmed_words) FROM notes WHERE split = 'train'),
    (SELECT total(seconds) FROM tasks JOIN notes USING (note) WHERE split = 'train'),
    (SELECT total(seconds) FROM models)
FROM history WHERE teaches AND note NOTNULL ORDER BY event LIMIT 1;

UPDATE annotations SET round = (SELECT round FROM rounds)
WHERE kind = 'entity' AND confirmed AND note IN (SELECT note FROM notes WHERE split = 'train');

UPDATE tasks SET round = (SELECT round FROM rounds)
WHERE state = 'confirmed' AND note IN (SELECT note FROM notes WHERE split = 'train');

CREATE INDEX annotations_by_round ON annotations (round, label) WHERE round NOTNULL;
CREATE INDEX tasks_by_round ON tasks (round, added, deleted, changed) WHERE round NOTNULL;
