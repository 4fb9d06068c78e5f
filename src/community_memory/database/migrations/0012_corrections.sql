-- When a relationship was learnt and changed, whether it has a direction, and how it was retracted.
-- None of this rewrites the table.

ALTER TABLE relationship RENAME created_at TO stated_at;
ALTER TABLE relationship
    -- NULL if it was restored from a backup that didn't record it.
    ALTER stated_at DROP NOT NULL,
    -- When its version last rose. NULL if it never has, so that old rows needed no update.
    ADD revised_at timestamptz,
    -- Its ends have no order. The one with the lower number is stored as the subject, and its
    -- variant is the bitwise complement of the variant that it would have with a direction.
    ADD undirected boolean NOT NULL DEFAULT false,
    -- Stating it again doesn't revive it.
    ADD hold boolean NOT NULL DEFAULT false,
    -- 'owner', 'operator', 'import' or 'sync'. NULL unless it is retracted, and in older data.
    ADD retracted_by text;

-- The change log dates earlier revisions. Only the latest are copied, to keep the upgrade short.
ALTER TABLE relationship NO FORCE ROW LEVEL SECURITY;
ALTER TABLE change NO FORCE ROW LEVEL SECURITY;
UPDATE relationship AS r SET revised_at = greatest(c.changed_at, r.stated_at)
FROM (
    SELECT team_id, relationship_id, max(changed_at) AS changed_at
    FROM (SELECT * FROM change WHERE NOT added ORDER BY changed_at DESC LIMIT 50000) AS latest
    GROUP BY 1, 2
) AS c
WHERE (r.team_id, r.relationship_id) = (c.team_id, c.relationship_id);
ALTER TABLE relationship FORCE ROW LEVEL SECURITY;
ALTER TABLE change FORCE ROW LEVEL SECURITY;

-- The last time at which a relationship is known to have changed, for comparing and sorting.
-- Not coalesce, which row-level security keeps from the index.
CREATE FUNCTION last_change(stated_at timestamptz, revised_at timestamptz) RETURNS timestamptz
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN revised_at IS NOT NULL THEN revised_at
            WHEN stated_at IS NOT NULL THEN stated_at
            ELSE timestamptz '0001-01-01 00:00:00+00' END;

-- What changed lately is read from the end of this. As in relationship_by_predicate, a condition
-- that always holds keeps the index from statements that don't repeat it, and have a better one.
CREATE INDEX relationship_by_change
ON relationship (team_id, last_change(stated_at, revised_at), relationship_id) WHERE version > 0;
-- A filter finds a rare scope, profile or source without reading the rest.
CREATE INDEX relationship_by_scope ON relationship (team_id, scope COLLATE "C")
WHERE scope IS NOT NULL;
-- One index serves profiles and sources, as each index slows an import. Row-level security keeps
-- array operators from a GIN index, so it has the first source, and those with more are listed.
CREATE INDEX relationship_by_author ON relationship (team_id, profile_id, (source_ids[1]))
WHERE profile_id > 0;
CREATE INDEX relationship_with_more_sources ON relationship (team_id) WHERE source_ids[2] > 0;
-- Every write that restates asks what is on hold.
CREATE INDEX relationship_on_hold ON relationship (team_id) WHERE hold;
-- The identity index, from the other end.
CREATE INDEX undirected_by_object ON relationship (team_id, object_id, predicate_id, subject_id)
WHERE undirected;

-- Whether a writer stated it as a candidate or a hypothesis. NULL is a statement with no tier.
CREATE FUNCTION is_tentative(stated tier) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN is_accepted_tier(stated) IS FALSE;

-- What is stated about a subject and a predicate, and perhaps one other end (NULL is any). An
-- undirected relationship is about both of its ends.
CREATE FUNCTION about(team integer, subject bigint, predicate integer, other bigint)
RETURNS SETOF relationship LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM community_memory.relationship
    WHERE team_id = team AND subject_id = subject AND predicate_id = predicate
      AND object_id BETWEEN CASE WHEN other IS NULL THEN -9223372036854775807 ELSE other END
                        AND CASE WHEN other IS NULL THEN 9223372036854775807 ELSE other END
    UNION ALL
    SELECT * FROM community_memory.relationship
    WHERE team_id = team AND object_id = subject AND predicate_id = predicate AND undirected
      AND subject_id BETWEEN CASE WHEN other IS NULL THEN 0 ELSE other END
                         AND CASE WHEN other IS NULL THEN 9223372036854775807 ELSE other END
      AND subject_id <> object_id
    OFFSET 0
$$;

-- Those of them that could clash, or did until now.
CREATE OR REPLACE FUNCTION answers(team integer, subject bigint, predicate integer, object bigint)
RETURNS SETOF relationship LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM community_memory.about(team, subject, predicate, object)
    WHERE community_memory.is_accepted(status, tier) OR conflict_id IS NOT NULL
$$;

-- What an import made of an undirected relationship if it read the same source as directed.
CREATE FUNCTION directed_forms(
    team integer, subject bigint, predicate integer, object bigint, qualifiers bigint,
    owner integer, sources bigint[]
) RETURNS SETOF relationship LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT r.*
    FROM (VALUES (subject, object), (object, subject)) AS ends (head, tail),
         LATERAL community_memory.identified(team, head, predicate, tail, ~qualifiers, owner) AS r
    WHERE r.origin = 'imported' AND (r.source_ids && sources OR r.source_ids = '{}')
$$;

-- As before, but an undirected relationship's new ends are put in their stored order.
DROP FUNCTION moving;
CREATE FUNCTION moving(team integer, absorbed bigint[], target bigint)
RETURNS TABLE (
    relationship_id bigint, new_subject_id bigint, predicate_id integer, new_object_id bigint,
    variant bigint, profile_id integer, status relationship_status, tier tier, origin origin,
    hold boolean
) LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT r.relationship_id,
           CASE WHEN r.undirected THEN least(new.subject, new.object) ELSE new.subject END,
           r.predicate_id,
           CASE WHEN r.undirected THEN greatest(new.subject, new.object) ELSE new.object END,
           r.variant, r.profile_id, r.status, r.tier, r.origin, r.hold
    FROM (
        SELECT * FROM community_memory.relationship
        WHERE team_id = team AND subject_id = ANY (absorbed)
        UNION ALL
        SELECT * FROM community_memory.relationship
        WHERE team_id = team AND object_id = ANY (absorbed) AND object_id > 0
          AND subject_id <> ALL (absorbed)
    ) AS r, LATERAL (
        SELECT CASE WHEN r.subject_id = ANY (absorbed) THEN target ELSE r.subject_id END,
               CASE WHEN r.object_id = ANY (absorbed) THEN target ELSE r.object_id END
    ) AS new (subject, object)
    WHERE NOT EXISTS (
        SELECT FROM community_memory.entity
        WHERE team_id = team AND entity_id IN (r.subject_id, r.object_id)
          AND entity_id <> ALL (absorbed) AND alias_of IS NOT NULL
        OFFSET 0)
$$;

-- Requests that may be sent again, and the filters on lists of relationships.

CREATE TABLE request (
    team_id integer NOT NULL,
    -- Hashes of the profile with its request ID, and of the statements.
    id_digest bytea NOT NULL,
    body_digest bytea NOT NULL,
    made_at timestamptz NOT NULL,
    -- The relationship for each statement.
    relationship_ids bigint[] NOT NULL,
    -- The first reply, as JSON. A purge that may have reached it sets it to NULL.
    reply text,
    -- Its notices name more than its own relationships.
    has_notices boolean NOT NULL,
    PRIMARY KEY (team_id, id_digest)
);
-- Old ones are deleted.
CREATE INDEX request_by_age ON request (team_id, made_at);
CALL isolate_by_team('request');

-- The one definition of the filters, each of which is off if NULL. Source 0 is the unattributed one.
CREATE FUNCTION passes(
    r relationship, profile integer, source bigint, scopes text[], predicate integer,
    since timestamptz
) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT (profile IS NULL OR r.profile_id = profile)
       AND (source IS NULL OR source = ANY (r.source_ids) OR (source = 0 AND r.source_ids = '{}'))
       AND (scopes IS NULL OR (r.scope = ANY (scopes)) IS TRUE)
       AND (predicate IS NULL OR r.predicate_id = predicate)
       AND (since IS NULL OR community_memory.last_change(r.stated_at, r.revised_at) >= since)
$$;

-- An operator lists the few that are not accepted without reading the rest.
CREATE INDEX relationship_unaccepted ON relationship (team_id) WHERE NOT is_accepted(status, tier);
