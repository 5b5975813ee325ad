-- What a person, a group or a room has been called, from each time on.
CREATE TABLE name (id TEXT NOT NULL, since BIGINT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (id, since));

-- The group chats and channels that the bot is in. `membership` is the chat itself, or the channel's team.
CREATE TABLE room (id TEXT PRIMARY KEY, platform TEXT NOT NULL, membership TEXT NOT NULL, record TEXT NOT NULL);

CREATE TABLE verified_answer (id TEXT PRIMARY KEY, record TEXT NOT NULL);

-- `due_at` is NULL when nothing is left to do. `revision` lets only one of two simultaneous changes through.
CREATE TABLE ticket (
    id TEXT PRIMARY KEY,
    platform TEXT NOT NULL,
    opened_at BIGINT NOT NULL,
    asker TEXT,
    question TEXT,
    due_at BIGINT,
    revision BIGINT NOT NULL,
    record TEXT NOT NULL
);
CREATE INDEX ticket_by_due_time ON ticket (due_at) WHERE due_at IS NOT NULL;

-- The audit entries that got no answer, and the complaints, that have been dealt with.
ALTER TABLE audit ADD COLUMN closed_at BIGINT;
ALTER TABLE feedback ADD COLUMN closed_at BIGINT;

ALTER TABLE audit ADD COLUMN reply TEXT;

-- What `audit --follow` prints, in order. An entry's `feed` is 0 until it is here, then 1, and 2 after a later change.
CREATE TABLE audit_feed (position BIGINT PRIMARY KEY, entry TEXT NOT NULL, is_change BIGINT NOT NULL);
ALTER TABLE audit ADD COLUMN feed BIGINT NOT NULL DEFAULT 0;
CREATE INDEX audit_to_feed ON audit (id) WHERE feed <> 1;

-- Why the last attempt to recall it failed.
ALTER TABLE posted_answer ADD COLUMN failure TEXT;

-- NULL for a session that began with a link from the command line.
ALTER TABLE console_token ADD COLUMN person TEXT;

-- The settings that each running process has in force.
CREATE TABLE replica (id TEXT PRIMARY KEY, expires BIGINT NOT NULL, record TEXT NOT NULL);

-- How far a sync is that has files left to read.
ALTER TABLE source ADD COLUMN progress TEXT;

-- `token` is a fingerprint. `upload` names the latest full upload.
CREATE TABLE push_source (name TEXT PRIMARY KEY, token TEXT NOT NULL, upload TEXT NOT NULL);

-- A deleted item keeps its row, with no stamp, so that a late write can't bring it back.
-- `upload` is its source's at the time when the item was last sent.
CREATE TABLE pushed_item (
    source TEXT NOT NULL,
    id TEXT NOT NULL,
    version BIGINT,
    upload TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    stamp TEXT,
    path TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (source, id)
);
CREATE TABLE pushed_content (source TEXT NOT NULL, id TEXT NOT NULL, content BYTEA NOT NULL, PRIMARY KEY (source, id));

INSERT INTO format VALUES (3);
