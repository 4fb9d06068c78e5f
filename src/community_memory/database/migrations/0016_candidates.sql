-- What a recall ranks, now under its filters, and with what a step of a chain needs to know.

-- The arguments of `passes` as one value. NULL is no filter.
CREATE TYPE filters AS (
    profile integer, source bigint, scopes text[], predicate integer, since timestamptz
);

DROP FUNCTION candidates, hypotheses;
ALTER TYPE candidate ADD ATTRIBUTE positive boolean, ADD ATTRIBUTE undirected boolean;

CREATE FUNCTION candidates(team integer, at timestamptz, f filters) RETURNS SETOF candidate
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT relationship_id, subject_id, predicate_id, object_id, variant, tier = 'fact',
           coalesce(held_during @> at, false), positive, undirected
    FROM community_memory.accepted(team, at) AS r
    WHERE community_memory.passes(r, f.profile, f.source, f.scopes, f.predicate, f.since)
$$;

CREATE FUNCTION hypotheses(team integer, at timestamptz, f filters) RETURNS SETOF candidate
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT relationship_id, subject_id, predicate_id, object_id, variant, false, false, positive,
           undirected
    FROM community_memory.relationship AS r
    WHERE team_id = team AND status = 'active' AND tier = 'hypothesis'
      AND (valid_from IS NULL OR valid_from <= at) AND (valid_to IS NULL OR at < valid_to)
      AND community_memory.passes(r, f.profile, f.source, f.scopes, f.predicate, f.since)
$$;
