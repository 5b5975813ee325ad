-- Files that people have sent, for an hour. A row has the file's address until it is read, and then its text.
CREATE TABLE dropped_file (
    id TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    name TEXT NOT NULL,
    address TEXT,
    extraction TEXT,
    expires_at BIGINT NOT NULL
);
CREATE INDEX dropped_file_by_person ON dropped_file (person);

INSERT INTO format VALUES (8);
