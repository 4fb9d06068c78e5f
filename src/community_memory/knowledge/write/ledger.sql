-- name: begin
-- The clock is read under the lock, so a team's times are in the order of its commits.
-- first_write is the first of this transaction's writes, as a restore makes several.
SELECT clock_timestamp() AS now, settings, tiers_require_source, last_write + 1 AS last_write,
       set_config('community_memory.first_write', coalesce(
           nullif(current_setting('community_memory.first_write', true), ''),
           (last_write + 1)::text), true)::bigint AS first_write,
       change_sequence AS sequence, last_entity_id AS entity,
       last_relationship_id AS relationship, last_source_id AS source, last_conflict_id AS conflict,
       (SELECT coalesce(max(predicate_id), 0) FROM predicate WHERE team_id = %(team)s) AS predicate
FROM team WHERE team_id = %(team)s;

-- name: create_touched
CREATE TEMPORARY TABLE touched (LIKE community_memory.touched) ON COMMIT DROP;

-- name: drop_touched
-- So that one transaction can hold several writes.
DROP TABLE touched;

-- name: touch_unattributed
INSERT INTO touched
SELECT relationship_id, subject_id, predicate_id, object_id, false
FROM relationship
WHERE team_id = %(team)s AND status = 'active' AND source_ids = '{}' AND stated_tier IS NULL;

-- name: log_entities
INSERT INTO change (team_id, sequence, added, entity_id)
SELECT %(team)s, %(sequence)s + position, false, entity_id
FROM unnest(%(numbers)s::bigint[]) WITH ORDINALITY AS changed (entity_id, position);

-- name: log_relationships
INSERT INTO change (team_id, sequence, added, relationship_id)
SELECT %(team)s, %(sequence)s + row_number() OVER (), added, relationship_id
FROM (
    (SELECT DISTINCT false AS added, relationship_id
     FROM touched WHERE material AND relationship_id <= %(newest_before)s ORDER BY relationship_id)
    UNION ALL
    SELECT true, relationship_id
    FROM relationship
    WHERE team_id = %(team)s AND relationship_id > %(newest_before)s
      AND is_accepted(status, tier)
) AS changed;

-- name: finish
UPDATE team
SET change_sequence = %(sequence)s, last_write = %(write)s, last_entity_id = %(entity)s,
    last_relationship_id = %(relationship)s, last_source_id = %(source)s,
    last_conflict_id = %(conflict)s, tiers_require_source = %(require_source)s
WHERE team_id = %(team)s;
