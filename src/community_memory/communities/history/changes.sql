-- name: steps
SELECT r.run_id, r.completed_at, c.community_id, c.size
FROM run AS r
LEFT JOIN LATERAL (
    SELECT community_id, created_run_id, size FROM community
    WHERE team_id = %(team)s AND lineage_id = %(lineage)s AND alive(born, ended, r.generation)
    OFFSET 0
) AS c ON true
WHERE r.team_id = %(team)s AND r.status = 'completed' AND NOT r.pruned
  AND (c.created_run_id = r.run_id OR (
      SELECT true FROM lineage_event
      WHERE team_id = %(team)s AND run_id = r.run_id
        AND %(lineage)s IN (lineage_id, other_lineage_id)
      LIMIT 1
  ))
ORDER BY r.run_id DESC
LIMIT %(limit)s;

-- name: events
-- A lineage's title is the last that it had by then, unless that has been pruned.
SELECT kind, lineage_id, other_lineage_id,
       (SELECT title FROM community_summary
        WHERE team_id = %(team)s AND lineage_id = event.lineage_id AND born <= %(run)s
        ORDER BY born DESC LIMIT 1) AS title,
       (SELECT title FROM community_summary
        WHERE team_id = %(team)s AND lineage_id = event.other_lineage_id AND born <= %(run)s
        ORDER BY born DESC LIMIT 1) AS other_title,
       (SELECT label FROM community_label
        WHERE team_id = %(team)s AND lineage_id = event.lineage_id) AS label,
       (SELECT label FROM community_label
        WHERE team_id = %(team)s AND lineage_id = event.other_lineage_id) AS other_label
FROM lineage_event AS event
WHERE team_id = %(team)s AND run_id = %(run)s AND %(lineage)s IN (lineage_id, other_lineage_id)
ORDER BY lineage_id <> %(lineage)s, lineage_id
LIMIT %(limit)s;
