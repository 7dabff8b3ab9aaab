package dev.engram4j;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.support.Limits;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An episode to {@linkplain Engram#record(MemoryScope, EpisodeDraft...) record}. Immutable: each
 * setting returns a changed copy. What is left unset is generated, taken from the clock or
 * inferred.
 */
public final class EpisodeDraft {
  private final EpisodeValues values;

  private EpisodeDraft(EpisodeValues values) {
    this.values = values;
  }

  /**
   * Returns a draft of something that a user said.
   *
   * @throws IllegalArgumentException if the text is longer than 1,000,000 characters
   */
  public static EpisodeDraft user(String text) {
    return of(Role.USER, text);
  }

  /**
   * Returns a draft of something that the model said.
   *
   * @throws IllegalArgumentException if the text is longer than 1,000,000 characters
   */
  public static EpisodeDraft assistant(String text) {
    return of(Role.ASSISTANT, text);
  }

  /**
   * Returns a draft of an event that the application notes.
   *
   * @throws IllegalArgumentException if the text is longer than 1,000,000 characters
   */
  public static EpisodeDraft event(String text) {
    return of(Role.APPLICATION, text).kind(EpisodeKind.EVENT);
  }

  /**
   * Returns a draft with any role, and up to 1,000,000 characters of text.
   *
   * @throws IllegalArgumentException if the text is longer than 1,000,000 characters
   */
  public static EpisodeDraft of(Role role, String text) {
    return new EpisodeDraft(new EpisodeValues(requireNonNull(role, "role"))).text(text);
  }

  /** Returns who produced it. */
  public Role role() {
    return values.role;
  }

  /**
   * Replaces the text.
   *
   * @throws IllegalArgumentException if the text is longer than 1,000,000 characters
   */
  public EpisodeDraft text(String text) {
    return with(v -> v.text = Limits.text("episode's text", text, Limits.TEXT_CHARS));
  }

  /** Returns the text. */
  public String text() {
    return values.text;
  }

  /**
   * Sets the id. A draft whose id the owner already has is not recorded again.
   *
   * @throws IllegalArgumentException if it is blank or longer than 1,024 characters
   */
  public EpisodeDraft id(String id) {
    return with(v -> v.id = Limits.id("episode id", id));
  }

  /** Returns the id, if set. */
  public Optional<String> id() {
    return Optional.ofNullable(values.id);
  }

  /**
   * Sets when it happened, in the years 1 to 9999.
   *
   * @throws IllegalArgumentException if the time is not in the years 1 to 9999
   */
  public EpisodeDraft time(Instant time) {
    return with(v -> v.time = Limits.time("episode's time", time));
  }

  /** Returns the time, if set. */
  public Optional<Instant> time() {
    return Optional.ofNullable(values.time);
  }

  /** Sets the zone in which it happened. */
  public EpisodeDraft zone(ZoneId zone) {
    return with(v -> v.zone = requireNonNull(zone, "zone"));
  }

  /** Returns the zone, if set. */
  public Optional<ZoneId> zone() {
    return Optional.ofNullable(values.zone);
  }

  /**
   * Sets the name of the speaker or tool.
   *
   * @throws IllegalArgumentException if it is blank or longer than 1,024 characters
   */
  public EpisodeDraft speaker(String name) {
    return with(v -> v.speaker = Limits.id("speaker", name));
  }

  /** Returns the speaker, if set. */
  public Optional<String> speaker() {
    return Optional.ofNullable(values.speaker);
  }

  /** Sets the kind. */
  public EpisodeDraft kind(EpisodeKind kind) {
    return with(v -> v.kind = requireNonNull(kind, "kind"));
  }

  /** Returns the kind, if set. */
  public Optional<EpisodeKind> kind() {
    return Optional.ofNullable(values.kind);
  }

  /**
   * Sets how much it matters, from 0 to 1.
   *
   * @throws IllegalArgumentException if it is not from 0 to 1
   */
  public EpisodeDraft importance(double importance) {
    return with(v -> v.importance = OptionalDouble.of(Limits.fraction("importance", importance)));
  }

  /** Returns the importance, if set. */
  public OptionalDouble importance() {
    return values.importance;
  }

  /**
   * Names what writes it.
   *
   * @throws IllegalArgumentException if it is blank or longer than 1,024 characters
   */
  public EpisodeDraft source(String source) {
    return with(v -> v.source = Limits.id("source", source));
  }

  /** Returns the source, if set. */
  public Optional<String> source() {
    return Optional.ofNullable(values.source);
  }

  /**
   * Adds a metadata entry.
   *
   * @throws IllegalArgumentException if a key is blank, is longer than 1,024 characters or holds
   *     half a surrogate pair, or the metadata passes 100 entries or 65,536 characters
   */
  public EpisodeDraft metadata(String key, String value) {
    Map<String, String> more = new HashMap<>(values.metadata);
    more.put(key, value);
    return metadata(more);
  }

  /**
   * Replaces the metadata: up to 100 entries and 65,536 characters.
   *
   * @throws IllegalArgumentException if a key is blank, is longer than 1,024 characters or holds
   *     half a surrogate pair, or the metadata passes 100 entries or 65,536 characters
   */
  public EpisodeDraft metadata(Map<String, String> metadata) {
    return with(v -> v.metadata = Limits.metadata(metadata));
  }

  /** Returns the metadata. */
  public Map<String, String> metadata() {
    return values.metadata;
  }

  /** Keeps the extractor from drawing facts from this text, as for a document that a user sent. */
  public EpisodeDraft withoutFacts() {
    return with(v -> v.yieldsFacts = false);
  }

  /** Returns whether the extractor may draw facts from this text. */
  public boolean yieldsFacts() {
    return values.yieldsFacts && values.role == Role.USER;
  }

  private EpisodeDraft with(Consumer<EpisodeValues> change) {
    return new EpisodeDraft(values.copyWith(change));
  }

  private static final class EpisodeValues extends Copyable<EpisodeValues> {
    final Role role;
    String text = "";
    @Nullable String id;
    @Nullable Instant time;
    @Nullable ZoneId zone;
    @Nullable String speaker;
    @Nullable EpisodeKind kind;
    OptionalDouble importance = OptionalDouble.empty();
    @Nullable String source;
    Map<String, String> metadata = Map.of();
    boolean yieldsFacts = true;

    EpisodeValues(Role role) {
      this.role = role;
    }
  }
}
