-- The model trained on request. It may be a gigabyte, so its zip is written and deleted in parts,
-- each in a transaction too short to hold up a save. At most one model is 'kept'.
CREATE TABLE final_models (
    model INTEGER PRIMARY KEY AUTOINCREMENT,
    state TEXT NOT NULL CHECK (state IN ('writing', 'kept', 'dropped')),
    details TEXT NOT NULL  -- JSON: how and when it was trained.
);

CREATE TABLE final_parts (
    part INTEGER PRIMARY KEY,
    model INTEGER NOT NULL REFERENCES final_models,
    bytes BLOB NOT NULL
);
CREATE INDEX final_parts_by_model ON final_parts (model);
