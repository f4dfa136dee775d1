-- Every model that the project keeps is a zip in parts, as the final one was. The tables are
-- renamed and not made again, so that a final model of a gigabyte is not copied.
ALTER TABLE final_models RENAME TO archives;
ALTER TABLE archives RENAME COLUMN model TO archive;
ALTER TABLE archives ADD COLUMN kind TEXT NOT NULL DEFAULT 'final'
    CHECK (kind IN ('live', 'given', 'final'));

ALTER TABLE final_parts RENAME TO archive_parts;
ALTER TABLE archive_parts RENAME COLUMN model TO archive;
DROP INDEX final_parts_by_model;
CREATE INDEX parts_by_archive ON archive_parts (archive);

INSERT INTO archives (kind, state, details)
SELECT iif(origin = 'given', 'given', 'live'), 'kept', json_object('number', model, 'event', event)
FROM model_files JOIN models USING (model);

INSERT INTO archive_parts (archive, bytes)
SELECT archives.archive, model_files.archive FROM archives JOIN model_files
ON kind != 'final' AND model = json_extract(details, '$.number');

DROP TABLE model_files;
