-- The search index. It is derived from names, values and evidence, and can be rebuilt from them.
--
-- A table of terms under a B-tree, because full-text operators aren't leakproof, so row-level
-- security keeps them from ever reaching a GIN index.

CREATE TABLE term (
    team_id integer NOT NULL,
    -- The initial of entity, predicate or relationship. An enum's equality isn't leakproof.
    kind "char" NOT NULL,
    record_id bigint NOT NULL,
    -- The number of terms in the text that holds this one.
    length smallint NOT NULL,
    term text COLLATE "C" NOT NULL,
    -- A search reads only the start of a common term's rows, so the shortest texts come first:
    -- they are the ones that the term says most about.
    PRIMARY KEY (team_id, kind, term, length, record_id)
);
CALL isolate_by_team('term');

-- A batch of texts as rows of the index. Each line holds one text's terms, with spaces between.
CREATE FUNCTION unpack_terms(numbers text, lines text)
RETURNS TABLE (term text, length smallint, record_id bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT unnest(terms), least(cardinality(terms), 32767)::smallint, record_id
    FROM (
        SELECT string_to_table(numbers, ' ')::bigint AS record_id,
               string_to_array(string_to_table(lines, E'\n'), ' ') AS terms
    ) AS texts
$$;

-- For a question that names only a predicate. The condition always holds: it keeps the planner from
-- choosing this index for statements that don't repeat it, and that have a better one.
CREATE INDEX relationship_by_predicate ON relationship (team_id, predicate_id)
WHERE predicate_id > 0;
-- A hub's few hypotheses are found without reading its other relationships.
CREATE INDEX hypothesis_by_subject ON relationship (team_id, subject_id) WHERE tier = 'hypothesis';
CREATE INDEX hypothesis_by_object ON relationship (team_id, object_id) WHERE tier = 'hypothesis';

-- What a recall ranks. A relationship that a conflict holds back is ranked only to be reported.
CREATE TYPE candidate AS (
    relationship_id bigint, subject_id bigint, predicate_id integer, object_id bigint,
    variant bigint, fact boolean, held boolean
);

CREATE FUNCTION candidates(team integer, at timestamptz) RETURNS SETOF candidate
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT relationship_id, subject_id, predicate_id, object_id, variant, tier = 'fact',
           coalesce(held_during @> at, false)
    FROM community_memory.accepted(team, at)
$$;

CREATE FUNCTION hypotheses(team integer, at timestamptz) RETURNS SETOF candidate
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT relationship_id, subject_id, predicate_id, object_id, variant, false, false
    FROM community_memory.relationship
    WHERE team_id = team AND status = 'active' AND tier = 'hypothesis'
      AND (valid_from IS NULL OR valid_from <= at) AND (valid_to IS NULL OR at < valid_to)
$$;

-- Only a provider's summary has words that its community's members and relationships don't.
CREATE INDEX community_summary_by_provider ON community_summary (team_id, lineage_id)
WHERE generator ->> 'kind' = 'provider';

-- One step of the walk that guides clues: a sample of each entity's links. A role is a predicate's
-- number, negated for an incoming link. Incoming links start from the preferred predicate.
--
-- PL/pgSQL keeps the plan, which takes longer to make than to run. A kept plan must be right for
-- tables of any size, so each scan asks for the order of its index, and may not sort.
CREATE FUNCTION sample_links(
    team integer, at timestamptz, entities bigint[], preferred integer[], fan integer
) RETURNS TABLE (entity bigint, others bigint[], roles integer[]) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_generic_plan SET enable_sort = off AS $$
BEGIN
    RETURN QUERY
    SELECT asked.id, sample.others, sample.roles
    FROM unnest(entities, preferred) AS asked (id, first), LATERAL (
        SELECT array_agg(other) AS others, array_agg(role) AS roles
        FROM (
            (SELECT object_id, predicate_id FROM community_memory.graph_input(team, at)
             WHERE subject_id = asked.id ORDER BY predicate_id, object_id LIMIT fan)
            UNION ALL
            (
                (SELECT subject_id, -predicate_id FROM community_memory.graph_input(team, at)
                 WHERE object_id = asked.id
                   -- COALESCE counts as leaky, so row-level security would keep it from the index.
                   AND predicate_id >= CASE WHEN asked.first IS NULL THEN 0 ELSE asked.first END
                 ORDER BY predicate_id LIMIT fan)
                UNION ALL
                (SELECT subject_id, -predicate_id FROM community_memory.graph_input(team, at)
                 WHERE object_id = asked.id AND predicate_id < asked.first
                 ORDER BY predicate_id LIMIT fan)
                LIMIT fan
            )
        ) AS link (other, role)
    ) AS sample
    WHERE sample.others IS NOT NULL;
END $$;
