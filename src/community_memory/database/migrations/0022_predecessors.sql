-- A relationship's history leads back to those that it superseded.
CREATE INDEX relationship_by_successor ON relationship (team_id, superseded_by)
WHERE superseded_by IS NOT NULL;
