-- name: communities
SELECT * FROM community
WHERE team_id = %(team)s AND alive(born, ended, %(generation)s)
ORDER BY level, size DESC, lineage_id;

-- name: members
SELECT * FROM community_member WHERE team_id = %(team)s AND alive(born, ended, %(generation)s);

-- name: titles
SELECT wanted.lineage_id, (
    SELECT title FROM community_summary
    WHERE team_id = %(team)s AND lineage_id = wanted.lineage_id
      AND alive(born, ended, %(generation)s)
)
FROM unnest(%(lineages)s) AS wanted (lineage_id);
