-- The one definition of "accepted". The planner inlines both functions, so a statement that calls
-- them is planned as if it had spelt out the comparisons.

-- Candidates and hypotheses are stored, but the team doesn't accept them.
CREATE FUNCTION is_accepted_tier(tier tier) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN tier >= 'validated_claim';

CREATE FUNCTION is_accepted(status relationship_status, tier tier) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN status = 'active' AND is_accepted_tier(tier);

-- The two functions that had the comparisons in their own bodies. They mean what they did.
CREATE OR REPLACE FUNCTION answers(team integer, subject bigint, predicate integer, object bigint)
RETURNS SETOF relationship LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM community_memory.relationship
    WHERE team_id = team AND subject_id = subject AND predicate_id = predicate
      -- Not coalesce, which row-level security keeps from the index.
      AND object_id BETWEEN CASE WHEN object IS NULL THEN -9223372036854775807 ELSE object END
                        AND CASE WHEN object IS NULL THEN 9223372036854775807 ELSE object END
      AND (community_memory.is_accepted(status, tier) OR conflict_id IS NOT NULL)
    OFFSET 0
$$;

CREATE OR REPLACE FUNCTION accepted(team integer, at timestamptz) RETURNS SETOF relationship
LANGUAGE sql STABLE PARALLEL SAFE AS $$
    SELECT * FROM community_memory.relationship
    WHERE team_id = team AND community_memory.is_accepted(status, tier)
      AND (valid_from IS NULL OR valid_from <= at) AND (valid_to IS NULL OR at < valid_to)
$$;
