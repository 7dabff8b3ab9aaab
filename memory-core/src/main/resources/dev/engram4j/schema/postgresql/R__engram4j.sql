-- The tables of Engram4j. Running this again changes nothing.
-- Row security keeps them from every role but their owner, whatever is granted by default.
-- The block is in plain quotes, since Liquibase would split one in dollar quotes at its semicolons.
DO '
BEGIN
  IF to_regclass(quote_ident(current_schema()) || ''.engram4j_commits'') IS NULL THEN
    CREATE TABLE engram4j_commits (
      journal text COLLATE "C",
      slot bigint,
      payload bytea NOT NULL,
      PRIMARY KEY (journal, slot)
    );
    ALTER TABLE engram4j_commits ENABLE ROW LEVEL SECURITY;
  END IF;

  IF to_regclass(quote_ident(current_schema()) || ''.engram4j_blobs'') IS NULL THEN
    CREATE TABLE engram4j_blobs (
      journal text COLLATE "C",
      name text COLLATE "C",
      payload bytea NOT NULL,
      PRIMARY KEY (journal, name)
    );
    ALTER TABLE engram4j_blobs ENABLE ROW LEVEL SECURITY;
  END IF;
END';
