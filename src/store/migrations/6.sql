-- The day on which a document was last saved, as ISO 8601, or nothing.
ALTER TABLE document ADD COLUMN saved TEXT NOT NULL DEFAULT '';

-- The typed tables of a workbook or a CSV file, and the stems by which a question finds them.
CREATE TABLE document_tables (
    document TEXT PRIMARY KEY,
    stems TEXT NOT NULL,
    tables TEXT NOT NULL
);

INSERT INTO format VALUES (6);
