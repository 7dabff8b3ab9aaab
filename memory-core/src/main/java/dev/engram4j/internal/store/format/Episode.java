package dev.engram4j.internal.store.format;

import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;

/**
 * An episode as it is stored.
 *
 * @param serial names this text within its journal for ever; see {@link Serials}
 * @param place orders it among its neighbours: the serial, or that of the episode it corrected
 * @param awaitsExtraction whether a background extractor should draw facts from it
 * @param withoutFacts whether it is a user's message that the application exempted from extraction
 */
public record Episode(
    long serial,
    long place,
    String id,
    String turnId,
    MemoryScope scope,
    Role role,
    Optional<String> speaker,
    EpisodeKind kind,
    String text,
    Instant time,
    ZoneId zone,
    double importance,
    Optional<String> source,
    Map<String, String> metadata,
    boolean awaitsExtraction,
    boolean withoutFacts)
    implements EpisodicEntry, Entry {

  /** The kind of the episode that holds the title which a conversation was given. */
  public static final EpisodeKind TITLE = EpisodeKind.of("conversation_title");

  /** The kind of something to remember that a memory tool or an import has saved. */
  public static final EpisodeKind NOTE = EpisodeKind.of("note");

  public boolean isNote() {
    return role == Role.APPLICATION && kind.equals(NOTE);
  }

  public boolean isTitle() {
    return kind.equals(TITLE);
  }

  @Override
  public String toString() {
    return "EpisodicEntry[id=" + id + ", time=" + time + ", role=" + role + ", text=" + text + "]";
  }

  /** Returns what takes this episode's place once its text has been edited. */
  public Episode rewritten(
      long newSerial,
      EpisodeKind newKind,
      String newText,
      Map<String, String> newMetadata,
      boolean awaits) {
    return new Episode(
        newSerial,
        place,
        id,
        turnId,
        scope,
        role,
        speaker,
        newKind,
        newText,
        time,
        zone,
        importance,
        source,
        newMetadata,
        awaits,
        withoutFacts);
  }
}
