-- name: suits
SELECT NOT EXISTS (SELECT FROM incoming) AND count(DISTINCT folded) = 1
FROM mention WHERE kind = 'profile';

-- name: add
-- In the order of the identity index. Rows that state one relationship pool their sources.
INSERT INTO relationship (
    team_id, relationship_id, profile_id, subject_id, predicate_id, object_id, variant, positive,
    status, tier, source_ids, origin, revised_in, stated_at
)
WITH numbers AS MATERIALIZED (
    SELECT array_agg(resolved ORDER BY number) AS of FROM mention
), sorted AS (
    SELECT (SELECT of FROM numbers)[subject] AS subject_id,
           (SELECT of FROM numbers)[predicate] AS predicate_id,
           (SELECT of FROM numbers)[object] AS object_id,
           (SELECT of FROM numbers)[source] AS source_id
    FROM (
        SELECT unnest(subject) AS subject, unnest(predicate) AS predicate,
               unnest(object) AS object, unnest(source) AS source
        FROM plain
    ) AS unpacked
    ORDER BY 1, 2, 3
), pooled AS (
    SELECT subject_id, predicate_id, object_id,
           CASE WHEN count(*) = 1 THEN array_remove(array_agg(source_id), 0)
                ELSE ARRAY(SELECT DISTINCT unnest(array_remove(array_agg(source_id), 0)) ORDER BY 1)
           END AS source_ids
    FROM sorted
    GROUP BY 1, 2, 3
    ORDER BY 1, 2, 3
)
SELECT %(team)s, row_number() OVER (), (SELECT min(resolved) FROM mention WHERE kind = 'profile'),
       subject_id, predicate_id, object_id, 0, true, 'active',
       tier_of(NULL, source_ids, %(require_source)s,
               cardinality(source_ids) > 1 OR source_ids && ARRAY(
                   SELECT source_id FROM source WHERE team_id = %(team)s AND authoritative)),
       source_ids, 'imported', %(write)s, %(written_at)s
FROM pooled;

-- name: spell
-- As in the first row that states each.
WITH numbers AS MATERIALIZED (
    SELECT array_agg(resolved ORDER BY number) AS of FROM mention
), first AS MATERIALIZED (
    SELECT DISTINCT ON (1, 2, 3)
           (SELECT of FROM numbers)[subject] AS subject_id,
           ((SELECT of FROM numbers)[predicate])::integer AS predicate_id,
           (SELECT of FROM numbers)[object] AS object_id,
           spelling_of((SELECT %(respelt)s::jsonb), subject, predicate, object) AS spelling
    FROM (
        SELECT unnest(position) AS position, unnest(subject) AS subject,
               unnest(predicate) AS predicate, unnest(object) AS object
        FROM plain
    ) AS unpacked
    ORDER BY 1, 2, 3, position
), respelt AS MATERIALIZED (
    SELECT r.relationship_id, f.spelling
    FROM first AS f, LATERAL about(%(team)s, f.subject_id, f.predicate_id, f.object_id) AS r
    WHERE f.spelling IS NOT NULL
)
UPDATE relationship AS r SET spelling = n.spelling
FROM respelt AS n WHERE r.team_id = %(team)s AND r.relationship_id = n.relationship_id;

-- name: touch_single_valued
-- Only these can clash, so only these need settling.
INSERT INTO touched
SELECT NULL, r.subject_id, r.predicate_id, r.object_id, false
FROM predicate AS p, LATERAL (
    SELECT * FROM relationship
    WHERE team_id = %(team)s AND predicate_id = p.predicate_id AND predicate_id > 0
    OFFSET 0
) AS r
WHERE p.team_id = %(team)s AND p.single_valued;
