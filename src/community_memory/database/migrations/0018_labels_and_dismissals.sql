-- Two things that operators say about analysis. Neither is knowledge, so neither is a change.

-- An operator's name for a lineage. It has no generation: every run that holds the lineage shows it.
CREATE TABLE community_label (
    team_id integer NOT NULL,
    lineage_id bigint NOT NULL,
    label text NOT NULL,
    PRIMARY KEY (team_id, lineage_id)
);
CALL isolate_by_team('community_label');

-- As before, with the label as its last column.
CREATE OR REPLACE VIEW community_record WITH (security_invoker) AS
SELECT public_id('com', r.token, c.community_id) AS community_id,
       r.public_run_id AS run_id,
       public_id('lin', r.token, c.lineage_id) AS lineage_id,
       (SELECT public_id('com', r.token, p.community_id) FROM community AS p
        WHERE p.team_id = r.team_id AND p.lineage_id = c.parent_lineage_id
          AND alive(p.born, p.ended, r.generation)) AS parent_id,
       c.level,
       c.size,
       s.title,
       s.summary,
       s.generator ->> 'kind' AS summary_generator_kind,
       s.generator ->> 'version' AS summary_generator_version,
       CASE WHEN life.current THEN 'current' ELSE 'superseded' END AS status,
       (SELECT completed_at FROM run
        WHERE team_id = r.team_id AND run_id = c.created_run_id) AS created_at,
       (SELECT completed_at FROM run
        WHERE team_id = r.team_id AND run_id = life.ended AND NOT life.current) AS superseded_at,
       (SELECT label FROM community_label
        WHERE team_id = r.team_id AND lineage_id = c.lineage_id AND c.born > 0) AS label
FROM kept_run AS r,
LATERAL (
    SELECT * FROM community WHERE team_id = r.team_id AND alive(born, ended, r.generation) OFFSET 0
) AS c,
LATERAL (
    SELECT * FROM community_summary
    WHERE team_id = r.team_id AND lineage_id = c.lineage_id AND alive(born, ended, r.generation)
    OFFSET 0
) AS s,
LATERAL (
    SELECT bool_or(alive(born, ended, r.current_run_id)) AS current, max(ended) AS ended
    FROM community WHERE team_id = r.team_id AND community_id = c.community_id
) AS life;

-- Two entities that look like duplicates and are not. Either may since have become an alias.
CREATE TABLE dismissal (
    team_id integer NOT NULL,
    a_entity_id bigint NOT NULL,
    b_entity_id bigint NOT NULL,
    PRIMARY KEY (team_id, a_entity_id, b_entity_id),
    -- Each pair is stored once.
    CONSTRAINT ordered_pair CHECK (a_entity_id < b_entity_id)
);
CALL isolate_by_team('dismissal');
