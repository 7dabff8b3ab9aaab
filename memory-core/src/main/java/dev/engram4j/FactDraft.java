package dev.engram4j;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.support.Limits;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A fact to write to {@link Facts}. Immutable: each setting returns a changed copy. */
public final class FactDraft {
  private final FactValues values;

  private FactDraft(FactValues values) {
    this.values = values;
  }

  /**
   * Returns a draft of a fact about the owner, with a value of up to 10,000 characters.
   *
   * @throws IllegalArgumentException if the key is blank or longer than 1,024 characters, or the
   *     value is blank or too long
   */
  public static FactDraft of(String key, String value) {
    return new FactDraft(
        new FactValues(
            Limits.id("fact's key", key),
            Limits.nonBlank("fact's value", value, Limits.FACT_CHARS)));
  }

  /** Returns the key. */
  public String key() {
    return values.key;
  }

  /** Returns the value. */
  public String value() {
    return values.value;
  }

  /**
   * Sets whom or what the fact is about, in place of the subject of the {@link Facts}.
   *
   * @throws IllegalArgumentException if it is blank or longer than 1,024 characters
   */
  public FactDraft subject(String subject) {
    return with(v -> v.subject = Limits.id("fact's subject", subject));
  }

  /** Returns the subject, if set. */
  public Optional<String> subject() {
    return Optional.ofNullable(values.subject);
  }

  /**
   * Sets the sentence that a model will read. By default it is made from key and value.
   *
   * @throws IllegalArgumentException if it is blank or longer than 10,000 characters
   */
  public FactDraft text(String sentence) {
    return with(v -> v.text = Limits.nonBlank("fact's text", sentence, Limits.FACT_CHARS));
  }

  /** Returns the sentence, if set. */
  public Optional<String> text() {
    return Optional.ofNullable(values.text);
  }

  /**
   * Sets when the fact became true, which decides what it supersedes: now, or earlier.
   *
   * @throws IllegalArgumentException if the time is not in the years 1 to 9999
   */
  public FactDraft validFrom(Instant time) {
    return with(v -> v.validFrom = Limits.time("fact's start", time));
  }

  /** Returns the start, if set. */
  public Optional<Instant> validFrom() {
    return Optional.ofNullable(values.validFrom);
  }

  /**
   * Sets when the fact stops being true.
   *
   * @throws IllegalArgumentException if the time is not in the years 1 to 9999
   */
  public FactDraft expiresAt(Instant time) {
    return with(v -> v.expiresAt = Limits.time("fact's expiry", time));
  }

  /** Returns the expiry, if set. */
  public Optional<Instant> expiresAt() {
    return Optional.ofNullable(values.expiresAt);
  }

  /**
   * Sets the confidence, from 0 to 1. The default depends on the origin.
   *
   * @throws IllegalArgumentException if it is not from 0 to 1
   */
  public FactDraft confidence(double confidence) {
    return with(v -> v.confidence = OptionalDouble.of(Limits.fraction("confidence", confidence)));
  }

  /** Returns the confidence, if set. */
  public OptionalDouble confidence() {
    return values.confidence;
  }

  /**
   * Sets how much the fact matters, from 0 to 1.
   *
   * @throws IllegalArgumentException if it is not from 0 to 1
   */
  public FactDraft importance(double importance) {
    return with(v -> v.importance = OptionalDouble.of(Limits.fraction("importance", importance)));
  }

  /** Returns the importance, if set. */
  public OptionalDouble importance() {
    return values.importance;
  }

  /** Offers the fact on every turn, whatever the question. */
  public FactDraft pinned() {
    return with(v -> v.pinned = true);
  }

  /** Returns whether the fact is pinned. */
  public boolean isPinned() {
    return values.pinned;
  }

  /** Sets how the fact is known. */
  public FactDraft origin(SemanticFact.Origin origin) {
    return with(v -> v.origin = requireNonNull(origin, "origin"));
  }

  /** Returns the origin, if set. */
  public Optional<SemanticFact.Origin> origin() {
    return Optional.ofNullable(values.origin);
  }

  /**
   * Names the episodes that the fact rests on. It is erased with the last of them.
   *
   * @throws IllegalArgumentException if there are more than 1,000
   */
  public FactDraft episodeIds(List<String> ids) {
    Limits.atMost("fact", ids.size(), Limits.EPISODES_PER_WRITE, "episodes");
    return with(v -> v.episodeIds = List.copyOf(ids));
  }

  /** Returns the ids of the episodes that the fact rests on. */
  public List<String> episodeIds() {
    return values.episodeIds;
  }

  /**
   * Names what writes it.
   *
   * @throws IllegalArgumentException if it is blank or longer than 1,024 characters
   */
  public FactDraft source(String source) {
    return with(v -> v.source = Limits.id("source", source));
  }

  /** Returns the source, if set. */
  public Optional<String> source() {
    return Optional.ofNullable(values.source);
  }

  private FactDraft with(Consumer<FactValues> change) {
    return new FactDraft(values.copyWith(change));
  }

  private static final class FactValues extends Copyable<FactValues> {
    final String key;
    final String value;
    @Nullable String subject;
    @Nullable String text;
    @Nullable Instant validFrom;
    @Nullable Instant expiresAt;
    OptionalDouble confidence = OptionalDouble.empty();
    OptionalDouble importance = OptionalDouble.empty();
    boolean pinned;
    SemanticFact.@Nullable Origin origin;
    List<String> episodeIds = List.of();
    @Nullable String source;

    FactValues(String key, String value) {
      this.key = key;
      this.value = value;
    }
  }
}
