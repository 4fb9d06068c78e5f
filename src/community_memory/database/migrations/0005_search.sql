-- The search index. It is derived from names, values and evidence, and can be rebuilt from them.
--
-- A table of terms under a B-tree, because full-text operators aren't leakproof, so row-level
-- security keeps them from ever reaching a GIN index.

CREATE TYPE term_kind AS ENUM ('entity', 'predicate', 'relationship');

CREATE TABLE term (
    team_id integer NOT NULL,
    kind term_kind NOT NULL,
    record_id bigint NOT NULL,
    -- The number of terms in the text that holds this one.
    length smallint NOT NULL,
    term text COLLATE "C" NOT NULL,
    -- A search reads only the start of a common term's rows, so the shortest texts come first:
    -- they are the ones that the term says most about.
    PRIMARY KEY (team_id, kind, term, length, record_id)
);
CALL isolate_by_team('term');

-- A batch of texts as rows of the index. Each line holds one text's terms, with spaces between.
CREATE FUNCTION unpack_terms(numbers text, lines text)
RETURNS TABLE (term text, length smallint, record_id bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT unnest(terms), least(cardinality(terms), 32767)::smallint, record_id
    FROM (
        SELECT string_to_table(numbers, ' ')::bigint AS record_id,
               string_to_array(string_to_table(lines, E'\n'), ' ') AS terms
    ) AS texts
$$;
