package dev.engram4j;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.support.Limits;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to recall, and how. Immutable: each setting returns a changed copy. Filters add up, and
 * apply to episodes and their statements, not to facts.
 */
public final class Query {
  private final QueryValues values;

  private Query(QueryValues values) {
    this.values = values;
  }

  /**
   * Returns a query for what bears on a text, usually the user's message.
   *
   * @throws IllegalArgumentException if the text is longer than 1,000,000 characters
   */
  public static Query of(String text) {
    return new Query(new QueryValues()).text(text);
  }

  /**
   * Returns a query for the user as a whole: the facts that matter most, and the most lasting
   * statements, spread over the areas of life. It embeds nothing.
   */
  public static Query ofOverview() {
    return of("").with(v -> v.overview = true);
  }

  /** Returns whether this query came from {@link #ofOverview}. */
  public boolean isOverview() {
    return values.overview;
  }

  /**
   * Replaces the text.
   *
   * @throws IllegalArgumentException if the text is longer than 1,000,000 characters
   */
  public Query text(String text) {
    return with(v -> v.text = Limits.text("query", text, Limits.TEXT_CHARS));
  }

  /** Returns the text. */
  public String text() {
    return values.text;
  }

  /**
   * Sets the moment of asking, in place of the clock's. Dates in the text are resolved from it, and
   * facts are those that held then. Later episodes are still searched, unless {@link #before} is
   * set too.
   *
   * @throws IllegalArgumentException if the time is not in the years 1 to 9999
   */
  public Query at(Instant time) {
    return with(v -> v.at = Limits.time("query's time", time));
  }

  /** Returns the moment of asking, if set. */
  public Optional<Instant> at() {
    return Optional.ofNullable(values.at);
  }

  /** Sets the user's zone, in which "last Tuesday" is resolved. */
  public Query zone(ZoneId zone) {
    return with(v -> v.zone = requireNonNull(zone, "zone"));
  }

  /** Returns the zone, if set. */
  public Optional<ZoneId> zone() {
    return Optional.ofNullable(values.zone);
  }

  /** Uses this profile in place of the scope's. */
  public Query profile(RecallProfile profile) {
    return with(v -> v.profile = requireNonNull(profile, "profile"));
  }

  /** Returns the profile, if set. */
  public Optional<RecallProfile> profile() {
    return Optional.ofNullable(values.profile);
  }

  /**
   * Overrides the profile's number of episodes.
   *
   * @throws IllegalArgumentException if it is negative
   */
  public Query limit(int episodes) {
    return with(v -> v.limit = OptionalInt.of(Limits.count("limit", episodes)));
  }

  /** Returns the number of episodes, if set. */
  public OptionalInt limit() {
    return values.limit;
  }

  /**
   * Overrides the profile's token budget.
   *
   * @throws IllegalArgumentException if it is negative
   */
  public Query budget(int tokens) {
    return with(v -> v.budget = OptionalInt.of(Limits.count("budget", tokens)));
  }

  /** Returns the token budget, if set. */
  public OptionalInt budget() {
    return values.budget;
  }

  /** Widens the query to the memories of all of the owner's agents. */
  public Query allAgents() {
    return with(v -> v.allAgents = true);
  }

  /** Returns whether the query reads the memories of all agents. */
  public boolean readsAllAgents() {
    return values.allAgents;
  }

  /**
   * Also reads a {@linkplain MemoryScope#shared shared space}, which must be of the same tenant as
   * the scope that recalls.
   *
   * @throws IllegalArgumentException if the scope is not that of a shared space
   */
  public Query alsoRead(MemoryScope space) {
    if (space.ownerKind() != MemoryScope.OwnerKind.SHARED) {
      throw new IllegalArgumentException(
          "A query can also read only a shared space, not " + space + ".");
    }
    return with(
        v -> v.spaces = Stream.concat(v.spaces.stream(), Stream.of(space)).distinct().toList());
  }

  /** Returns the shared spaces that the query also reads. */
  public List<MemoryScope> sharedSpaces() {
    return values.spaces;
  }

  /** Leaves recall counts as they are, as an inspection or an evaluation should. */
  public Query uncounted() {
    return with(v -> v.counted = false);
  }

  /** Returns whether what this query finds counts as recalled. */
  public boolean isCounted() {
    return values.counted;
  }

  /** Keeps to one conversation. */
  public Query inConversation(String id) {
    Optional<String> wanted = Optional.of(id);
    return where(episode -> episode.scope().conversation().equals(wanted));
  }

  /** Keeps to one topic. */
  public Query inTopic(String name) {
    Optional<String> wanted = Optional.of(name);
    return where(episode -> episode.scope().topic().equals(wanted));
  }

  /** Keeps to episodes of these kinds. */
  public Query ofKind(EpisodeKind... kinds) {
    Set<EpisodeKind> wanted = Set.copyOf(List.of(kinds));
    return where(episode -> wanted.contains(episode.kind()));
  }

  /** Keeps to episodes at or after a moment. */
  public Query since(Instant time) {
    requireNonNull(time, "time");
    return where(episode -> !episode.time().isBefore(time));
  }

  /** Keeps to episodes before a moment. */
  public Query before(Instant time) {
    requireNonNull(time, "time");
    return where(episode -> episode.time().isBefore(time));
  }

  /** Keeps to episodes from one source. */
  public Query fromSource(String source) {
    Optional<String> wanted = Optional.of(source);
    return where(episode -> episode.source().equals(wanted));
  }

  /** Keeps to episodes with this metadata entry. */
  public Query withMetadata(String key, String value) {
    requireNonNull(key, "key");
    requireNonNull(value, "value");
    return where(episode -> value.equals(episode.metadata().get(key)));
  }

  /** Keeps to episodes that pass a test, which must be quick and must not call the memory. */
  public Query where(Predicate<EpisodicEntry> test) {
    requireNonNull(test, "test");
    return with(v -> v.filter = v.filter == null ? test : v.filter.and(test));
  }

  /** Returns all of the filters as one, if there are any. */
  public Optional<Predicate<EpisodicEntry>> filter() {
    return Optional.ofNullable(values.filter);
  }

  private Query with(Consumer<QueryValues> change) {
    return new Query(values.copyWith(change));
  }

  private static final class QueryValues extends Copyable<QueryValues> {
    String text = "";
    @Nullable Instant at;
    @Nullable ZoneId zone;
    @Nullable RecallProfile profile;
    OptionalInt limit = OptionalInt.empty();
    OptionalInt budget = OptionalInt.empty();
    boolean overview;
    boolean allAgents;
    List<MemoryScope> spaces = List.of();
    boolean counted = true;
    @Nullable Predicate<EpisodicEntry> filter;
  }
}
