-- name: mentioning
-- A coarse sieve, which spares most summaries from being split into terms.
SELECT lineage_id, text
FROM (
    SELECT lineage_id, title || ' ' || summary AS text FROM community_summary
    WHERE team_id = %(team)s AND generator ->> 'kind' = 'provider'
      AND alive(born, ended, %(generation)s)
    LIMIT %(scanned)s
) AS written
WHERE EXISTS (
    SELECT FROM unnest(%(beginnings)s::text[]) AS beginning
    WHERE strpos(lower(text), beginning) > 0
)
LIMIT %(most)s;
