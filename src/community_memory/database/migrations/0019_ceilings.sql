-- The most that a team's own operators may set a budget or a quota to. An administrator sets it.

CREATE TABLE ceiling (
    team_id integer NOT NULL,
    setting text COLLATE "C" NOT NULL,
    most bigint NOT NULL,
    PRIMARY KEY (team_id, setting)
);
CALL isolate_by_team('ceiling');
