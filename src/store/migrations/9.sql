-- What is known of each indexed document once its other versions are counted in. It is derived, like the search index.
-- Days are ISO 8601, or nothing. `stamp` changes with anything that its contradictions rest on.
CREATE TABLE document_health (
    document TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    evidence TEXT NOT NULL,
    successor TEXT,
    dated TEXT NOT NULL,
    review_by TEXT NOT NULL,
    text TEXT NOT NULL,
    is_partly_read BIGINT NOT NULL,
    is_comparable BIGINT NOT NULL,
    is_compared BIGINT NOT NULL,
    stamp TEXT NOT NULL
);
CREATE INDEX document_health_by_status ON document_health (status, review_by);
CREATE INDEX document_health_by_successor ON document_health (successor) WHERE successor IS NOT NULL;
CREATE INDEX document_health_by_text ON document_health (text);
CREATE INDEX document_health_partly_read ON document_health (document) WHERE is_partly_read = 1;
CREATE INDEX document_health_to_compare ON document_health (document) WHERE is_compared = 0;

-- The documents that are to be examined again, and the tags that a later version of each would have.
CREATE TABLE health_queue (document TEXT PRIMARY KEY, due_at BIGINT NOT NULL);
CREATE INDEX health_queue_by_time ON health_queue (due_at);
CREATE TABLE successor_tag (document TEXT NOT NULL, tag TEXT NOT NULL, PRIMARY KEY (document, tag));
CREATE INDEX successor_tag_by_tag ON successor_tag (tag);

CREATE TABLE contradiction (id TEXT PRIMARY KEY, one TEXT NOT NULL, other TEXT NOT NULL, record TEXT NOT NULL);
CREATE INDEX contradiction_by_one ON contradiction (one);
CREATE INDEX contradiction_by_other ON contradiction (other);

-- The findings that an editor has dismissed. A finding's id changes with its text.
CREATE TABLE dismissal (id TEXT PRIMARY KEY);

-- The audit's sums for each day that is over, in UTC.
CREATE TABLE usage_day (day TEXT PRIMARY KEY, record TEXT NOT NULL);

-- A fault lasts for as long as some replica renews it.
CREATE TABLE fault (id TEXT PRIMARY KEY, expires BIGINT NOT NULL, is_told BIGINT NOT NULL);

CREATE INDEX posted_answer_failing ON posted_answer (id) WHERE failure IS NOT NULL;

INSERT INTO format VALUES (9);
