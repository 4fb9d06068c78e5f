-- A batch as rows of the index. The nth line holds the records that have the nth term in a text of
-- the nth length. Python groups and sorts them, as it has time to spare while the server writes.
DROP FUNCTION unpack_terms;
CREATE FUNCTION unpack_terms(terms text, lengths text, lines text)
RETURNS TABLE (term text, length smallint, record_id bigint)
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT term, length, string_to_table(line, ' ')::bigint
    FROM (
        SELECT string_to_table(terms, ' ') AS term,
               string_to_table(lengths, ' ')::smallint AS length,
               string_to_table(lines, E'\n') AS line
    ) AS grouped
$$;
