-- name: rows
-- Each row with the last kept run that reads it, whose members and sources are still whole.
SELECT s.lineage_id, s.born, coalesce((
    SELECT max(run.generation) FROM run
    WHERE run.team_id = %(team)s AND run.run_id >= abs(s.born) AND run.status = 'completed'
      AND NOT run.pruned AND alive(s.born, s.ended, run.generation)
), s.born) AS generation
FROM community_summary AS s
WHERE s.team_id = %(team)s AND s.lineage_id = ANY(%(lineages)s::bigint[]);

-- name: rewrite
UPDATE community_summary AS s
SET title = written.title, summary = written.summary, generator = %(generator)s::jsonb
FROM unnest(%(lineages)s::bigint[], %(born)s::bigint[], %(titles)s::text[], %(summaries)s::text[])
    AS written (lineage_id, born, title, summary)
WHERE s.team_id = %(team)s AND s.lineage_id = ANY(%(lineages)s::bigint[])
  AND s.lineage_id = written.lineage_id AND s.born = written.born;
