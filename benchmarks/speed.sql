-- name: edge_ends
SELECT string_agg(int8send(subject_id) || int8send(object_id), '')
FROM relationship WHERE team_id = %(team)s

-- name: make_sources
CREATE TEMPORARY TABLE sources (LIKE community_source INCLUDING INDEXES) ON COMMIT DROP

-- name: copy_sources
INSERT INTO sources SELECT * FROM community_source WHERE team_id = %(team)s

-- name: make_members
CREATE TEMPORARY TABLE members (LIKE community_member INCLUDING INDEXES) ON COMMIT DROP

-- name: copy_members
INSERT INTO members SELECT * FROM community_member WHERE team_id = %(team)s
