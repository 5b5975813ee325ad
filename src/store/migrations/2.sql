-- Gives each of the four jobs of `delivery` a table of its own.

-- Who was shown what. `audience` is NULL for the asker alone, and `message` until the platform confirms the send.
CREATE TABLE audit (
    id TEXT PRIMARY KEY,
    sent_at BIGINT NOT NULL,
    outcome TEXT NOT NULL,
    millis BIGINT NOT NULL,
    asker TEXT,
    question TEXT,
    activity TEXT,
    conversation TEXT,
    message TEXT,
    audience TEXT,
    joiners TEXT,
    record TEXT NOT NULL
);
INSERT INTO audit
SELECT id, sent_at, outcome, millis, asker, question, activity, conversation, message, audience, joiners, record
FROM delivery WHERE sent_at IS NOT NULL;
CREATE INDEX audit_by_time ON audit (sent_at, outcome, millis);
CREATE INDEX audit_by_asker ON audit (asker, id);
CREATE INDEX audit_by_message ON audit (message) WHERE message IS NOT NULL;
CREATE INDEX audit_by_audience ON audit (audience) WHERE audience IS NOT NULL;
CREATE INDEX audit_by_joiners ON audit (joiners) WHERE joiners IS NOT NULL;
CREATE INDEX audit_unanswered ON audit (id) WHERE outcome IN ('none', 'closest');

CREATE TABLE audit_source (document TEXT NOT NULL, entry TEXT NOT NULL, label TEXT, PRIMARY KEY (document, entry));
INSERT INTO audit_source SELECT document, delivery, label FROM delivery_source WHERE delivery IN (SELECT id FROM audit);
CREATE INDEX audit_source_by_label ON audit_source (label, entry) WHERE label IS NOT NULL;

-- The sends of the turns that are still in the inbox, so that a turn which is run again repeats none.
CREATE TABLE send (id TEXT PRIMARY KEY, turn TEXT NOT NULL, part TEXT NOT NULL, is_confirmed BIGINT NOT NULL);
INSERT INTO send
SELECT id, SUBSTR(id, 1, 32), CASE WHEN SUBSTR(id, 33, 1) = 'a' THEN 'reply' ELSE 'aside' END,
       CASE WHEN message IS NULL THEN 0 ELSE 1 END
FROM delivery WHERE SUBSTR(id, 1, 32) IN (SELECT turn FROM inbox WHERE payload IS NOT NULL);
CREATE INDEX send_by_turn ON send (turn);

-- The questions that a later one may follow up. Rows older than a day are dropped.
CREATE TABLE history (turn TEXT PRIMARY KEY, asker TEXT NOT NULL, thread TEXT NOT NULL, activity TEXT, question TEXT NOT NULL);
INSERT INTO history
SELECT SUBSTR(id, 1, 32), MIN(asker), MIN(thread), MIN(activity), MIN(question) FROM delivery
WHERE asker IS NOT NULL AND thread IS NOT NULL AND question IS NOT NULL
      AND sent_at > (SELECT MAX(sent_at) FROM delivery) - 86400000
GROUP BY SUBSTR(id, 1, 32);
CREATE INDEX history_by_asker ON history (asker, thread, turn);

-- Room answers that can still be recalled. They outlive their audit entries, whose ids they share.
CREATE TABLE posted_answer (
    id TEXT PRIMARY KEY,
    platform TEXT NOT NULL,
    room TEXT NOT NULL,
    message TEXT,
    review_at BIGINT NOT NULL,
    record TEXT NOT NULL
);
INSERT INTO posted_answer SELECT id, 'teams', room, message, review_at, standing FROM delivery WHERE standing IS NOT NULL;
CREATE INDEX posted_answer_by_room ON posted_answer (room);
CREATE INDEX posted_answer_to_review ON posted_answer (review_at);

CREATE TABLE posted_source (document TEXT NOT NULL, answer TEXT NOT NULL, PRIMARY KEY (document, answer));
INSERT INTO posted_source SELECT document, delivery FROM delivery_source WHERE delivery IN (SELECT id FROM posted_answer);
CREATE INDEX posted_source_by_answer ON posted_source (answer);

DROP TABLE delivery_source;
DROP TABLE delivery;

-- What OCR found on each page of a file, by the fingerprint of the file's bytes.
CREATE TABLE recognised_page (
    version TEXT NOT NULL,
    page BIGINT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (version, page)
);
CREATE INDEX document_by_version ON document (version);

ALTER TABLE inbox ADD COLUMN platform TEXT NOT NULL DEFAULT 'teams';
ALTER TABLE source RENAME COLUMN fault TO error;
ALTER TABLE pass RENAME TO console_token;

INSERT INTO format VALUES (2);
