-- name: postings
-- The first rows of each term, which are those of the shortest texts. If strict, this passes over
-- the records that have no relationship in the recall's view.
SELECT asked.kind, asked.term, found.records, found.lengths
FROM unnest(%(kinds)s::text[], %(terms)s::text[]) AS asked (kind, term), LATERAL (
    SELECT array_agg(record_id) AS records, array_agg(length) AS lengths
    FROM (
        SELECT record_id, length FROM term
        WHERE team_id = %(team)s AND kind = asked.kind::"char" AND term = asked.term COLLATE "C"
          AND (NOT %(strict)s OR CASE asked.kind
              WHEN 'relationship' THEN (
                  SELECT true FROM candidates(%(team)s, %(at)s, %(only)s) WHERE relationship_id = record_id
              )
              WHEN 'entity' THEN (
                  SELECT true FROM candidates(%(team)s, %(at)s, %(only)s) WHERE subject_id = record_id
                  UNION ALL
                  SELECT true FROM candidates(%(team)s, %(at)s, %(only)s)
                  WHERE object_id = record_id AND object_id > 0
                  LIMIT 1
              )
              ELSE true
          END)
        ORDER BY length, record_id
        LIMIT %(each)s
    ) AS first
) AS found
WHERE found.records IS NOT NULL;

-- name: named
-- The entities that have exactly a phrase as their name or key. Phrases are numbered from 1.
SELECT phrase.number, coalesce(e.alias_of, e.entity_id) AS entity_id
FROM unnest(%(names)s::text[], %(keys)s::text[]) WITH ORDINALITY AS phrase (name, key, number),
LATERAL (
    SELECT entity_id, alias_of FROM entity
    WHERE team_id = %(team)s AND folded = phrase.name COLLATE "C"
    UNION ALL
    SELECT entity_id, alias_of FROM entity
    WHERE team_id = %(team)s AND key = phrase.key COLLATE "C"
    LIMIT %(each)s
) AS e;

-- name: entity_texts
SELECT number, e.name
FROM unnest(%(numbers)s::bigint[]) AS number, LATERAL (
    SELECT name FROM entity WHERE team_id = %(team)s AND entity_id = number OFFSET 0
) AS e;

-- name: relationship_texts
SELECT number, left(t.text, %(chars)s)
FROM unnest(%(numbers)s::bigint[]) AS number, LATERAL (
    SELECT value FROM relationship
    WHERE team_id = %(team)s AND relationship_id = number AND value IS NOT NULL
    UNION ALL
    SELECT text FROM evidence WHERE team_id = %(team)s AND relationship_id = number
    LIMIT %(each)s
) AS t (text);

-- name: names
SELECT number, e.name, e.alias_of
FROM unnest(%(numbers)s::bigint[]) AS number, LATERAL (
    SELECT name, alias_of FROM entity WHERE team_id = %(team)s AND entity_id = number OFFSET 0
) AS e;
