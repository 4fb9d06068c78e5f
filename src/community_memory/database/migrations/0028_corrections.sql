-- What keeps a correction from losing knowledge, and ended knowledge from coming back.

-- Also set where a file's or a view's own status column superseded it.
ALTER TABLE relationship RENAME retracted_by TO ended_by;
ALTER TABLE relationship
    -- Its writer's spellings of its names, where the team's records spell them another way.
    ADD spelling text[],
    -- A dated replacement supersedes a relationship, and stores the times that it leaves as new
    -- ones. Each of those has the number of the one that was first stated.
    ADD part_of bigint,
    -- While it is a candidate: the sources that it had when it was last accepted.
    ADD accepted_source_ids bigint[];
CREATE INDEX relationship_parts ON relationship (team_id, part_of) WHERE part_of IS NOT NULL;
DROP INDEX relationship_on_hold;

-- `respelt` has the name of each mention whose spelling isn't its record's.
CREATE FUNCTION spelling_of(respelt jsonb, subject integer, predicate integer, object integer)
RETURNS text[] LANGUAGE sql STABLE PARALLEL SAFE
RETURN nullif(array_remove(ARRAY[
    respelt ->> subject::text, respelt ->> predicate::text, respelt ->> object::text
], NULL), '{}');

-- Which relationships each imported file holds. Numbers are mostly consecutive, so ranges are small.
CREATE TABLE input (
    team_id integer NOT NULL,
    -- A hash of its path, sheet and profile. 0 is for rows from before files were recorded.
    digest bigint NOT NULL,
    members int8multirange NOT NULL,
    PRIMARY KEY (team_id, digest)
);

-- Two relationships that clash because one was sent to replace the other. A row for each direction.
CREATE TABLE dispute (
    team_id integer NOT NULL,
    relationship_id bigint NOT NULL,
    rival_id bigint NOT NULL,
    PRIMARY KEY (team_id, relationship_id, rival_id)
);
CALL isolate_by_team('dispute');

-- Statements that are kept out: by an operator's hold, or since they were purged. It holds no text.
CREATE TABLE tombstone (
    team_id integer NOT NULL,
    -- From triple_hash. An entity has several names, so one relationship may have several rows.
    triple bigint NOT NULL,
    -- From detail_hash, or 0 for every statement of the triple.
    detail bigint NOT NULL,
    -- A hold stops every write. Without one, it stops only an import or a sync that doesn't revive.
    hold boolean NOT NULL,
    -- It may have been purged.
    relationship_id bigint NOT NULL,
    PRIMARY KEY (team_id, triple, detail)
);

-- These hashes are stored, so they must never change. `value_token` repeats the first in Python.
CREATE FUNCTION token(kind text, name text) RETURNS bytea LANGUAGE sql STABLE PARALLEL SAFE
RETURN substr(sha256(convert_to(kind || name, 'UTF8')), 1, 16);

CREATE FUNCTION short_hash(bytes bytea) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN ('x' || encode(substr(sha256(bytes), 1, 8), 'hex'))::bit(64)::bigint;

CREATE FUNCTION triple_hash(subject bytea, predicate text, object bytea, positive boolean)
RETURNS bigint LANGUAGE sql STABLE PARALLEL SAFE
RETURN short_hash(subject || object || boolsend(positive) || convert_to(predicate, 'UTF8'));

-- The rest of a relationship's identity. With a source, it stands only for rows that cite that.
CREATE FUNCTION detail_hash(variant bigint, value_id bigint, profile text, source text)
RETURNS bigint LANGUAGE sql STABLE PARALLEL SAFE
RETURN short_hash(int8send(variant) || int8send(coalesce(value_id, 0))
                  || convert_to(profile || coalesce(E'\n' || source, ''), 'UTF8'));

-- A value has the token of an entity of the same name, so that a hold covers both.
CREATE FUNCTION mention_token(key text, entity_id bigint, folded text) RETURNS bytea
LANGUAGE sql STABLE PARALLEL SAFE
RETURN CASE WHEN entity_id IS NOT NULL THEN token('id ', entity_id::text)
            WHEN key IS NOT NULL THEN token('key ', key)
            ELSE token('name ', folded) END;

-- With the numbers of its entity's aliases, as a purged triple can't be hashed under a new name.
CREATE FUNCTION mention_tokens(team integer, key text, number bigint, folded text) RETURNS bytea[]
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan SET enable_seqscan = off AS $$
BEGIN
    RETURN mention_token(key, number, folded) || ARRAY(
        SELECT token('id ', unnest(ARRAY[alias.entity_id, alias.alias_of])::text)
        FROM entity_meant(team, key, number, folded) AS meant, LATERAL (
            SELECT entity_id, alias_of FROM entity WHERE team_id = team AND alias_of = meant OFFSET 0
        ) AS alias);
END $$;

-- The token of each way in which a statement can mean this entity, and no other.
CREATE FUNCTION entity_tokens(team integer, number bigint) RETURNS SETOF bytea
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT ways.token
    FROM community_memory.namesakes(team, number) AS n, LATERAL (
        SELECT * FROM community_memory.entity WHERE team_id = team AND entity_id = n.entity_id
        OFFSET 0
    ) AS e, LATERAL (VALUES
        (community_memory.token('id ', e.entity_id::text)),
        (community_memory.token('key ', e.key)),
        (CASE WHEN e.key IS NULL OR coalesce(e.alias_of, e.entity_id) = (
            SELECT * FROM community_memory.entity_meant(team, NULL, NULL, e.folded)
        ) THEN community_memory.token('name ', e.folded) END)
    ) AS ways (token)
    WHERE ways.token IS NOT NULL
$$;

-- Every hash that a statement of this relationship's triple can have.
CREATE FUNCTION triple_hashes(r relationship, value_token bytea) RETURNS SETOF bigint
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT community_memory.triple_hash(ends.subject, p.folded, ends.object, r.positive)
    FROM community_memory.predicate AS p,
         community_memory.entity_tokens(r.team_id, r.subject_id) AS head,
         (SELECT * FROM community_memory.entity_tokens(r.team_id, r.object_id)
          UNION ALL SELECT value_token WHERE r.object_id < 0) AS other (tail),
         LATERAL (SELECT head, tail UNION ALL SELECT tail, head WHERE r.undirected)
             AS ends (subject, object)
    WHERE p.team_id = r.team_id AND p.predicate_id = r.predicate_id
$$;

ALTER TABLE relationship NO FORCE ROW LEVEL SECURITY;
ALTER TABLE entity NO FORCE ROW LEVEL SECURITY;
ALTER TABLE predicate NO FORCE ROW LEVEL SECURITY;
ALTER TABLE audit NO FORCE ROW LEVEL SECURITY;
ALTER TABLE request NO FORCE ROW LEVEL SECURITY;

-- A kept reply now ends with the list of what it replaced.
UPDATE request SET reply = left(reply, -1) || ',[]]' WHERE reply IS NOT NULL;

INSERT INTO input
SELECT team_id, 0, range_agg(int8range(relationship_id, relationship_id + 1))
FROM relationship WHERE origin = 'imported' AND status = 'active' GROUP BY team_id;

-- Until now a host had the last word, so these were its doing, and return when it holds them again.
UPDATE relationship SET ended_by = 'sync'
WHERE origin = 'mirrored' AND status <> 'active' AND ended_by IS NULL AND superseded_by IS NULL;

-- Operators' holds now cover their triples. SQL folds only ASCII, which is enough for most values.
INSERT INTO tombstone
SELECT r.team_id, triple, 0, true, r.relationship_id
FROM relationship AS r,
     LATERAL triple_hashes(r, token('name ', lower(r.value COLLATE "C"))) AS triple
WHERE r.hold AND (r.ended_by = 'operator' OR (r.team_id, r.relationship_id::text) IN (
    SELECT team_id, split_part(target, '_', 3) FROM audit WHERE action = 'relationship.hold'))
ON CONFLICT DO NOTHING;

ALTER TABLE relationship FORCE ROW LEVEL SECURITY;
ALTER TABLE entity FORCE ROW LEVEL SECURITY;
ALTER TABLE predicate FORCE ROW LEVEL SECURITY;
ALTER TABLE audit FORCE ROW LEVEL SECURITY;
ALTER TABLE request FORCE ROW LEVEL SECURITY;
CALL isolate_by_team('input');
CALL isolate_by_team('tombstone');

CREATE OR REPLACE VIEW incoming WITH (security_invoker = true) AS
SELECT * FROM json_to_recordset(scratch_rows('incoming')) AS scratch (
    position integer,
    profile integer, subject integer, predicate integer, object integer, source integer,
    value_id bigint, value text, evidence_digest bigint, evidence text,
    variant bigint, positive boolean,
    scope text, valid_from timestamptz, valid_to timestamptz, undirected boolean,
    stated_tier tier, status relationship_status, host_id text, host_version text,
    host_conflict_key text COLLATE "C", host_conflict_resolved boolean, host_preferred boolean,
    replaces_in text,
    has_past boolean, stated_at timestamptz, revised_at timestamptz, hold boolean, retracted_by text,
    revive boolean, value_token bytea
);

CREATE OR REPLACE VIEW stated WITH (security_invoker = true) AS
SELECT * FROM json_to_recordset(scratch_rows('stated')) AS scratch (
    subject_id bigint, object_id bigint, variant bigint, source_id bigint, position integer,
    predicate_id integer, profile_id integer, same_triple boolean, leads boolean, positive boolean,
    existing_id bigint, source_ids bigint[], value text, evidence_digest bigint, evidence text,
    scope text, valid_from timestamptz, valid_to timestamptz,
    stated_tier tier, status relationship_status, host_id text, host_version text,
    host_conflict_key text COLLATE "C", host_conflict_resolved boolean, host_preferred boolean,
    undirected boolean, replaces_in text,
    has_past boolean, stated_at timestamptz, revised_at timestamptz, hold boolean, retracted_by text,
    given_subject_id bigint, revive boolean, spelling text[]
);
