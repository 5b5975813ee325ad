-- What Microsoft Purview has yet to be told.
CREATE TABLE purview_record (
    id TEXT PRIMARY KEY,
    person TEXT NOT NULL,
    question TEXT,
    record TEXT NOT NULL,
    queued_at BIGINT NOT NULL,
    due_at BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    failure TEXT
);
CREATE INDEX purview_record_due ON purview_record (due_at);

INSERT INTO format VALUES (7);
