package dev.engram4j;

import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;

/** What happened: one message or step, with its time and circumstances. */
public interface EpisodicEntry extends MemoryItem {
  /** Returns the zone in which it happened, which gives "yesterday" in its text a meaning. */
  ZoneId zone();

  /** Returns who produced it. */
  Role role();

  /** Returns the name of the speaker or tool, if one was given. */
  Optional<String> speaker();

  /** Returns its kind, as given or as inferred. */
  EpisodeKind kind();

  /** Returns what wrote it, such as an adapter, an importer or an MCP client. */
  Optional<String> source();

  /** Returns the id of the {@link Turn} that recorded it. */
  String turnId();

  /** Returns the caller's metadata, which has no bearing on ownership. */
  Map<String, String> metadata();
}
