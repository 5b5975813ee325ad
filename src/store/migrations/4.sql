-- `answer` is the text of a posted answer, which erasure and retention take out. Its `record` then still lets it be recalled.
-- `causes` counts the times that it was made due. The last three count its reviews that came to no end, by cause.
ALTER TABLE posted_answer ADD COLUMN answer TEXT;
ALTER TABLE posted_answer ADD COLUMN asker TEXT;
ALTER TABLE posted_answer ADD COLUMN is_demanded BIGINT NOT NULL DEFAULT 0;
ALTER TABLE posted_answer ADD COLUMN causes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE posted_answer ADD COLUMN waits BIGINT NOT NULL DEFAULT 0;
ALTER TABLE posted_answer ADD COLUMN outages BIGINT NOT NULL DEFAULT 0;
ALTER TABLE posted_answer ADD COLUMN refusals BIGINT NOT NULL DEFAULT 0;
UPDATE posted_answer SET asker = (SELECT asker FROM audit WHERE audit.id = posted_answer.id);

-- The chats and teams from which the app has been removed.
CREATE TABLE left_room (id TEXT PRIMARY KEY);

-- The person whose words are in `payload`.
ALTER TABLE inbox ADD COLUMN sender TEXT;

-- What a person asked before `turn` is not to be recorded, even if it is still being answered.
CREATE TABLE erasure (person TEXT PRIMARY KEY, turn TEXT NOT NULL);

-- What the reply and the private aside showed, as ids. `question` is empty for "more" and the like.
ALTER TABLE history ADD COLUMN shown TEXT;
ALTER TABLE history ADD COLUMN shown_aside TEXT;

-- The site of which SharePoint has said that it has no restricted access policy.
ALTER TABLE source ADD COLUMN unrestricted TEXT;

ALTER TABLE document ADD COLUMN is_retired BIGINT NOT NULL DEFAULT 0;
UPDATE document SET is_retired = 1 WHERE state = 'gone' AND record LIKE '%"presence":"retired"%';
CREATE INDEX document_retired ON document (revision) WHERE is_retired = 1;
CREATE INDEX document_by_change ON document (changed_at);

ALTER TABLE audience ADD COLUMN bytes BIGINT NOT NULL DEFAULT 0;
UPDATE audience SET bytes = LENGTH(record);

-- Placing every document again gives each its root.
DELETE FROM setting WHERE name = 'policy';

INSERT INTO format VALUES (4);
