-- name: add
INSERT INTO incoming (position, subject, object, profile, predicate, source)
SELECT unnest(%(position)s), unnest(%(subject)s), unnest(%(object)s), unnest(%(profile)s),
       unnest(%(predicate)s), unnest(%(source)s);

-- name: create_table
-- Each row holds a batch of statements. It is read once, so compressing it would be a waste.
CREATE TEMPORARY TABLE plain (
    position integer[], subject integer[], object integer[], profile integer[],
    predicate integer[], source integer[]
) ON COMMIT DROP;
ALTER TABLE plain
    ALTER position SET STORAGE EXTERNAL, ALTER subject SET STORAGE EXTERNAL,
    ALTER object SET STORAGE EXTERNAL, ALTER profile SET STORAGE EXTERNAL,
    ALTER predicate SET STORAGE EXTERNAL, ALTER source SET STORAGE EXTERNAL;

-- name: add_packed
INSERT INTO plain
VALUES (%(position)s, %(subject)s, %(object)s, %(profile)s, %(predicate)s, %(source)s);

-- name: unpack
INSERT INTO incoming (position, subject, object, profile, predicate, source)
SELECT unnest(position), unnest(subject), unnest(object), unnest(profile), unnest(predicate),
       unnest(source)
FROM plain;
