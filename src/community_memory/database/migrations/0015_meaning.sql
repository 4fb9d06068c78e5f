-- Recall by meaning. All of this is derived from names, values and evidence, and can be rebuilt.

-- How far each team's indexes have got. It holds no knowledge, so workers may read it across teams.
CREATE TABLE search_state (
    team_id integer PRIMARY KEY,
    -- The rules by which its texts were split into terms. A worker rebuilds older terms.
    words_version integer NOT NULL,
    -- It may have texts that have no vector yet.
    behind boolean NOT NULL DEFAULT true,
    -- Workers leave it alone until then: one is at work on it, or has failed.
    next_turn_at timestamptz NOT NULL DEFAULT now(),
    -- The model that made every one of its vectors.
    model text,
    -- Random, and new whenever vectors are erased, so that no process goes on using its copy.
    epoch bigint NOT NULL DEFAULT hashtextextended(gen_random_uuid()::text, 0),
    last_vector bigint NOT NULL DEFAULT 0,
    -- Records up to these numbers have their vectors, or are in text_queue.
    entities_seen bigint NOT NULL DEFAULT 0,
    predicates_seen bigint NOT NULL DEFAULT 0,
    relationships_seen bigint NOT NULL DEFAULT 0
);
-- A poll reads only the teams that have work, however many are idle.
CREATE INDEX search_state_behind ON search_state (next_turn_at) WHERE behind;
CREATE INDEX search_state_by_version ON search_state (words_version);
CALL isolate_by_team('search_state', open_to_system => true);

SET LOCAL community_memory.system = 'on';
INSERT INTO search_state (team_id, words_version) SELECT team_id, 1 FROM team WHERE last_write > 0;
SET LOCAL community_memory.system = '';

-- The records whose texts are to be embedded next. Kinds are those of the table of terms.
CREATE TABLE text_queue (
    team_id integer NOT NULL,
    kind "char" NOT NULL,
    record_id bigint NOT NULL,
    PRIMARY KEY (team_id, kind, record_id)
);
CALL isolate_by_team('text_queue');

-- One row for each distinct text, however many records have it.
CREATE TABLE text_vector (
    team_id integer NOT NULL,
    -- Rises in the order of commits, so that a process can fetch only what is new to it.
    vector_id bigint NOT NULL,
    -- A hash of the text.
    digest bigint NOT NULL,
    -- A bit for each dimension, which is all that a process keeps in memory.
    signs bytea NOT NULL,
    -- A signed byte for each dimension.
    vector bytea NOT NULL,
    PRIMARY KEY (team_id, vector_id),
    -- A text that is met again is not embedded again.
    UNIQUE (team_id, digest)
);
CALL isolate_by_team('text_vector');

-- Which records have which texts.
CREATE TABLE text_use (
    team_id integer NOT NULL,
    kind "char" NOT NULL,
    record_id bigint NOT NULL,
    vector_id bigint NOT NULL,
    PRIMARY KEY (team_id, kind, record_id, vector_id)
);
-- A search leads from vectors to records, and a purge finds the vectors that nothing else uses.
CREATE INDEX text_use_by_vector ON text_use (team_id, vector_id, record_id) INCLUDE (kind);
CALL isolate_by_team('text_use');

-- Advances after any team's vectors are erased, which tells every process to check its cache.
CREATE SEQUENCE erasure;
SELECT nextval('erasure');

-- As before, but a text's length is given, as some of its terms are only other forms of the rest.
DROP FUNCTION unpack_terms;
CREATE FUNCTION unpack_terms(numbers text, lengths text, lines text)
RETURNS TABLE (term text, length smallint, record_id bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT unnest(terms), least(length, 32767)::smallint, record_id
    FROM (
        SELECT string_to_table(numbers, ' ')::bigint AS record_id,
               string_to_table(lengths, ' ')::integer AS length,
               string_to_array(string_to_table(lines, E'\n'), ' ') AS terms
    ) AS texts
$$;
