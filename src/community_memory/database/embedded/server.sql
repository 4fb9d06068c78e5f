-- name: create_role
CREATE ROLE community_memory LOGIN;

-- name: create_database
CREATE DATABASE community_memory OWNER community_memory;
