package dev.engram4j.internal.store.format;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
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
    implements EpisodicEntry, MemoryEntry {

  /** The kind of the episode that holds the title which a conversation was given. */
  public static final EpisodeKind TITLE = EpisodeKind.of("conversation_title");

  /**
   * The metadata in which a {@linkplain #isMarkedRequest marked request} names what it withheld.
   */
  public static final String WITHHOLDS = "withholds";

  /** The kind of something to remember that a memory tool or an import has saved. */
  public static final EpisodeKind NOTE = EpisodeKind.of("note");

  /**
   * Returns the episode of a draft that has a kind and an importance. The time and the zone apply
   * unless the draft has its own.
   */
  public static Episode of(
      EpisodeDraft draft,
      long serial,
      String turnId,
      MemoryScope scope,
      Instant time,
      ZoneId zone,
      boolean awaits) {
    return new Episode(
        serial,
        serial,
        draft.id().orElseGet(() -> "e-" + Names.random()),
        turnId,
        scope,
        draft.role(),
        draft.speaker(),
        draft.kind().orElseThrow(),
        draft.text(),
        draft.time().orElse(time),
        draft.zone().orElse(zone),
        draft.importance().orElseThrow(),
        draft.source(),
        draft.metadata(),
        awaits,
        draft.role() == Role.USER && !draft.yieldsFacts());
  }

  /** Returns whether this is a user's message from which facts and notes may be drawn. */
  public boolean tellsOfUser() {
    return role == Role.USER && !withoutFacts;
  }

  public boolean isNote() {
    return role == Role.APPLICATION && kind.equals(NOTE);
  }

  public boolean isTitle() {
    return kind.equals(TITLE);
  }

  public boolean isSummary() {
    return kind.equals(EpisodeKind.SUMMARY);
  }

  /** Returns whether this describes its conversation, rather than being part of it. */
  public boolean isAboutItsConversation() {
    return isSummary() || isTitle();
  }

  @Override
  public String toString() {
    return "EpisodicEntry[id=" + id + ", time=" + time + ", role=" + role + ", text=" + text + "]";
  }

  /** Returns whether this is a request to forget as release 0a5cce0 stored it. */
  public boolean isMarkedRequest() {
    return role == Role.USER && kind.name().equals("forget") && metadata.containsKey(WITHHOLDS);
  }

  /** Returns this without that mark. */
  public Episode unmarked() {
    Map<String, String> rest = new HashMap<>(metadata);
    rest.remove(WITHHOLDS);
    return isMarkedRequest()
        ? copy(serial, EpisodeKind.MESSAGE, text, Map.copyOf(rest), awaitsExtraction)
        : this;
  }

  /** Returns this with another text and metadata. */
  public Episode with(String newText, Map<String, String> newMetadata) {
    return copy(serial, kind, newText, Map.copyOf(newMetadata), awaitsExtraction);
  }

  /** Returns this as a new item, which keeps its place. */
  public Episode at(long newSerial, boolean awaits) {
    return copy(newSerial, kind, text, metadata, awaits);
  }

  private Episode copy(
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
