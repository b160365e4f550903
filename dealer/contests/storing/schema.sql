-- games.sqlite. docs/out-folder.md explains the columns and the format's versions.
-- A file of an earlier format becomes one of this format when it gets the tables that it lacks.
CREATE TABLE IF NOT EXISTS contest (
    terms TEXT NOT NULL,
    timeout REAL NOT NULL,
    in_process INTEGER NOT NULL,
    sandbox INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS entrants (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    spec TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    trusted INTEGER NOT NULL,
    absence TEXT,
    about TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS versions (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    student TEXT NOT NULL,
    spec TEXT NOT NULL,
    copy TEXT NOT NULL,
    arrived TEXT NOT NULL,
    absence TEXT,
    detail TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS games (
    number INTEGER PRIMARY KEY,
    seating TEXT NOT NULL,
    scores TEXT NOT NULL,
    winners TEXT NOT NULL,
    moves BLOB NOT NULL,
    timings BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS forfeits (
    game INTEGER NOT NULL REFERENCES games,
    seat INTEGER NOT NULL,
    cause TEXT NOT NULL,
    summary TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (game, seat)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS notes (
    game INTEGER PRIMARY KEY REFERENCES games,
    notes BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS learners (
    name TEXT NOT NULL,
    fingerprint TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS written (
    name TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    file TEXT NOT NULL
);
