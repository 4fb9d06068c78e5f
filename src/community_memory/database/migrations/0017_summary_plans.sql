-- What a deterministic text says, as numbers in JSON, so that a refresh can keep its title and
-- check its claims without reading the community. It holds none of the team's text.
ALTER TABLE community_summary ADD COLUMN plan text;

-- The statements behind the literal values that a text quotes, if it quotes any. They give no
-- edges, so they are not among the community's sources.
ALTER TABLE community_summary
    ADD COLUMN quoted_ids bigint[],
    ADD COLUMN quoted_versions integer[],
    -- When the first of them stops being eligible with no write.
    ADD COLUMN quoted_until timestamptz;
-- Freshness finds these texts without reading the others.
CREATE INDEX community_summary_quoting ON community_summary (team_id, lineage_id)
WHERE quoted_ids IS NOT NULL;

-- The values that a text may quote. Longer ones are prose, which members seldom share.
CREATE FUNCTION is_quotable(positive boolean, value text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN positive AND length(value) <= 60;
-- A run counts how common a value is, and learns at once that a team has none.
CREATE INDEX relationship_quotable ON relationship (team_id, predicate_id)
WHERE is_quotable(positive, value);

-- A text must not give a direction to a predicate whose statements have none.
CREATE INDEX undirected_by_predicate ON relationship (team_id, predicate_id) WHERE undirected;

-- Until now a reply in a code block, or one that broke off with an error, was cached as a final
-- rejection. Forget those, so that they are asked again. Forced row security would hide every row.
ALTER TABLE provider_reply NO FORCE ROW LEVEL SECURITY;
DELETE FROM provider_reply WHERE rejection IN ('not_json', 'empty');
ALTER TABLE provider_reply FORCE ROW LEVEL SECURITY;
