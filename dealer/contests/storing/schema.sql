-- games.sqlite. `PRAGMA user_version` has the format's version, which is 3. Versions 1 and 2 lack
-- `about` and the last four tables, and have `versions` only in a ladder.
-- A file of an earlier format becomes one of this format when it gets the tables that it lacks.
-- The statements are split at semicolons, so no comment may hold one.

-- `terms` is JSON: kind, game, options, names, seed, deals for each lineup and margin. It also has
-- table_size, opponents, reach, metric and aliases, which are 2, 0, 0, "wins" and false if absent.
CREATE TABLE IF NOT EXISTS contest (
    terms TEXT NOT NULL,
    timeout REAL NOT NULL,
    in_process INTEGER NOT NULL,
    sandbox INTEGER NOT NULL
);
-- The entrants in place, numbered from 0. `about` is JSON: what else the pages tell of one.
CREATE TABLE IF NOT EXISTS entrants (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    spec TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    trusted INTEGER NOT NULL,
    absence TEXT,
    about TEXT NOT NULL
);
-- Filled in a gauntlet and a ladder, from 0. Then `games` has the games of all versions, `seating`
-- holds these numbers, and the games of versions a and b count from a * 10^13 + b * 10^8 + 1.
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
-- Numbered from 1. `seating` (entrants by seat), `scores` and `winners` (seats) are joined by commas.
-- `moves` has a byte for each: its place among the game's actions, or 255 for a forced answer.
-- `timings` has a little-endian uint32 and two float32 for each seat: decisions, seconds, slowest.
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
-- `notes` is JSON: for each note, its move, seat, text and numbers.
CREATE TABLE IF NOT EXISTS notes (
    game INTEGER PRIMARY KEY REFERENCES games,
    notes BLOB NOT NULL
);
-- A game without the right checksum is replayed before it is counted, which refuses an edit.
CREATE TABLE IF NOT EXISTS checksums (
    game INTEGER PRIMARY KEY REFERENCES games,
    checksum INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS learners (
    name TEXT NOT NULL,
    fingerprint TEXT NOT NULL
);
-- The agents that changed a file of their own in play.
CREATE TABLE IF NOT EXISTS written (
    name TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    file TEXT NOT NULL
);
