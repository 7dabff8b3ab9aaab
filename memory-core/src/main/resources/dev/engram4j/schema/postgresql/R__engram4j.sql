-- The tables of Engram4j. Running this again changes nothing.
CREATE TABLE IF NOT EXISTS engram4j_commits (
  journal text COLLATE "C",
  slot bigint,
  payload bytea NOT NULL,
  PRIMARY KEY (journal, slot)
);

CREATE TABLE IF NOT EXISTS engram4j_blobs (
  journal text COLLATE "C",
  name text COLLATE "C",
  payload bytea NOT NULL,
  PRIMARY KEY (journal, name)
);
