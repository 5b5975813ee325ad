-- What the language model was asked and wrote on each day, in UTC.
CREATE TABLE llm_usage (
    day TEXT PRIMARY KEY,
    calls BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL
);

INSERT INTO format VALUES (5);
