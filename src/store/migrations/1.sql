-- Runs on SQLite and PostgreSQL alike, so times (Unix milliseconds) and flags are BIGINT, and JSON is TEXT.
-- A database of format 1 has all of this already, and no record of having run it.

CREATE TABLE IF NOT EXISTS format (version BIGINT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS setting (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS counter (name TEXT PRIMARY KEY, value BIGINT NOT NULL);
CREATE TABLE IF NOT EXISTS lease (name TEXT PRIMARY KEY, holder TEXT NOT NULL, expires BIGINT NOT NULL);
CREATE TABLE IF NOT EXISTS pass (fingerprint TEXT PRIMARY KEY, kind TEXT NOT NULL, expires BIGINT NOT NULL);

CREATE TABLE IF NOT EXISTS source (name TEXT PRIMARY KEY, fault TEXT, synced_at BIGINT, bookmark TEXT);
CREATE TABLE IF NOT EXISTS class (id BIGINT PRIMARY KEY, record TEXT NOT NULL);

-- `record` holds the facts; the other columns repeat some of them, and their placement, for searching.
CREATE TABLE IF NOT EXISTS document (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    source_key TEXT NOT NULL,
    path TEXT NOT NULL,
    folder TEXT NOT NULL,
    search_text TEXT NOT NULL,
    stamp TEXT NOT NULL,
    version TEXT NOT NULL,
    state TEXT NOT NULL,
    class BIGINT,
    label TEXT,
    language TEXT NOT NULL,
    passages BIGINT NOT NULL,
    unresolved BIGINT NOT NULL,
    embedded_by TEXT NOT NULL,
    revision BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    grants_at BIGINT NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS document_by_key ON document (source, source_key);
CREATE INDEX IF NOT EXISTS document_by_path ON document (path);
CREATE INDEX IF NOT EXISTS document_by_revision ON document (revision);
CREATE INDEX IF NOT EXISTS document_by_class ON document (state, class, language, passages);
CREATE INDEX IF NOT EXISTS document_by_folder ON document (state, source, folder, label);
CREATE INDEX IF NOT EXISTS document_by_embedding ON document (state, embedded_by);
CREATE INDEX IF NOT EXISTS document_by_grants ON document (source, grants_at) WHERE state = 'indexed';
CREATE INDEX IF NOT EXISTS document_unresolved ON document (source) WHERE unresolved = 1;

-- Every path that a document has had, by which the audit finds it after a rename.
CREATE TABLE IF NOT EXISTS document_path (path TEXT NOT NULL, document TEXT NOT NULL, PRIMARY KEY (path, document));
CREATE TABLE IF NOT EXISTS content (document TEXT PRIMARY KEY, passages TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS vector (document TEXT NOT NULL, text TEXT NOT NULL, value BYTEA NOT NULL, PRIMARY KEY (document, text));
CREATE INDEX IF NOT EXISTS vector_by_text ON vector (text);

-- `payload` is dropped when the turn is done; the row stays a while to recognise redeliveries.
CREATE TABLE IF NOT EXISTS inbox (
    activity TEXT PRIMARY KEY,
    turn TEXT NOT NULL,
    conversation TEXT NOT NULL,
    owner TEXT NOT NULL,
    payload TEXT
);
CREATE INDEX IF NOT EXISTS inbox_waiting ON inbox (conversation, turn) WHERE payload IS NOT NULL;

CREATE TABLE IF NOT EXISTS audience (id TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS audience_member (person TEXT NOT NULL, audience TEXT NOT NULL, PRIMARY KEY (person, audience));

-- `audience` is NULL for the asker alone. `standing` is what recall needs, for as long as the message stands.
-- Retention sets `sent_at` to NULL on the rows that it must keep for recall.
CREATE TABLE IF NOT EXISTS delivery (
    id TEXT PRIMARY KEY,
    sent_at BIGINT,
    outcome TEXT NOT NULL,
    millis BIGINT NOT NULL,
    asker TEXT,
    question TEXT,
    activity TEXT,
    thread TEXT,
    conversation TEXT,
    message TEXT,
    audience TEXT,
    joiners TEXT,
    room TEXT,
    standing TEXT,
    review_at BIGINT,
    record TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS delivery_by_time ON delivery (sent_at, outcome, millis);
CREATE INDEX IF NOT EXISTS delivery_by_asker ON delivery (asker, id);
CREATE INDEX IF NOT EXISTS delivery_by_message ON delivery (message) WHERE message IS NOT NULL;
CREATE INDEX IF NOT EXISTS delivery_by_audience ON delivery (audience) WHERE audience IS NOT NULL;
CREATE INDEX IF NOT EXISTS delivery_by_joiners ON delivery (joiners) WHERE joiners IS NOT NULL;
CREATE INDEX IF NOT EXISTS delivery_by_room ON delivery (room) WHERE standing IS NOT NULL;
CREATE INDEX IF NOT EXISTS delivery_to_review ON delivery (review_at) WHERE standing IS NOT NULL;
CREATE INDEX IF NOT EXISTS delivery_unanswered ON delivery (id) WHERE outcome = 'none';

CREATE TABLE IF NOT EXISTS delivery_source (
    document TEXT NOT NULL,
    delivery TEXT NOT NULL,
    label TEXT,
    PRIMARY KEY (document, delivery)
);
CREATE INDEX IF NOT EXISTS delivery_source_by_label ON delivery_source (label, delivery) WHERE label IS NOT NULL;

CREATE TABLE IF NOT EXISTS feedback (
    subject TEXT NOT NULL,
    person TEXT NOT NULL,
    asker TEXT,
    kind TEXT NOT NULL,
    given_at BIGINT NOT NULL,
    question TEXT,
    comment TEXT NOT NULL,
    sources TEXT NOT NULL,
    PRIMARY KEY (subject, person)
);
CREATE INDEX IF NOT EXISTS feedback_by_time ON feedback (given_at);
