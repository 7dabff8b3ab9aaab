package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Forgetting;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Withholdings;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What forgetting does to one owner.
 *
 * @param facts the fact changes that go
 * @param erased the episodes that go whole
 * @param rewritten the episodes that stay with part of their text
 * @param mentions what is masked in windows
 * @param reach the scopes whose windows those are
 */
public record Redaction(
    Set<FactChange> facts,
    List<Episode> erased,
    Map<Episode, Rewrite> rewritten,
    Mentions mentions,
    Predicate<MemoryScope> reach) {
  /** What an episode is left with. */
  public record Rewrite(EpisodeKind kind, String text, Map<String, String> metadata) {}

  public static final Redaction NONE =
      new Redaction(Set.of(), List.of(), Map.of(), Mentions.NONE, any -> false);

  /** Values such as these mean something else in any other turn. */
  private static final Pattern GENERIC = Pattern.compile("(?i)\\d{1,3}|[a-z]|yes|no|true|false");

  /** Returns the forgetting of the fact with an id, or of nothing if the scope sees none. */
  public static Redaction ofFact(OwnerState state, MemoryScope scope, String id) {
    return ofFacts(
        state,
        state.facts().historyOf(id).filter(life -> Scopes.sees(scope, life.fact().scope())).stream()
            .toList());
  }

  /** Returns the forgetting of facts, with the values that they replaced. */
  static Redaction ofFacts(OwnerState state, List<FactHistory> chosen) {
    Set<FactHistory> lives = withReplaced(state, chosen);
    Predicate<MemoryScope> reach =
        other ->
            lives.stream()
                .map(life -> life.fact().scope())
                .anyMatch(own -> own.agent().isEmpty() || Scopes.sees(own, other));
    Mentions mentions =
        new Mentions(lives.stream().flatMap(life -> phrasesOf(life.fact(), state)).toList());
    Set<FactChange> facts = new HashSet<>();
    lives.forEach(life -> facts.addAll(life.changes()));
    for (FactChange other : state.facts().changes().values()) {
      if (other.episodeId() != null
          && reach.test(other.scope())
          && mentions.areIn(
              other.subject() + ". " + other.value() + ". " + other.text(),
              turnOf(other.episodeId(), state))) {
        facts.add(other);
      }
    }
    Map<Episode, Rewrite> rewritten = new LinkedHashMap<>();
    for (Episode episode :
        mentions.isEmpty() ? List.<Episode>of() : state.episodes().byPlace().values()) {
      Map<String, String> metadata = new HashMap<>(episode.metadata());
      metadata.replaceAll(
          (key, value) ->
              key.equals(Withholdings.KEY) ? value : mentions.mask(value, episode.turnId()));
      String text = mentions.mask(episode.text(), episode.turnId());
      if (reach.test(episode.scope())
          && !(text.equals(episode.text()) && metadata.equals(episode.metadata()))) {
        rewritten.put(
            episode, new Rewrite(episode.kind(), Limits.clip(text), Map.copyOf(metadata)));
      }
    }
    return new Redaction(facts, List.of(), rewritten, mentions, reach);
  }

  /** Returns this as a user can confirm it. */
  public Forgetting preview(OwnerState state, Instant now) {
    List<SemanticFact> going =
        state.facts().lives().stream()
            .filter(
                life ->
                    life.changes().stream().filter(FactChange::asserts).allMatch(facts::contains))
            .<SemanticFact>map(life -> life.fact().now(now))
            .toList();
    return new Preview(going, List.copyOf(rewritten.keySet()), Map.copyOf(rewritten));
  }

  /** Adds each earlier value that a put, or a correction, ended to make way for one of these. */
  private static Set<FactHistory> withReplaced(OwnerState state, List<FactHistory> chosen) {
    Set<FactHistory> lives = new LinkedHashSet<>(chosen);
    Deque<FactHistory> open = new ArrayDeque<>(chosen);
    for (FactHistory life = open.poll(); life != null; life = open.poll()) {
      FactChange first = life.changes().get(0);
      for (FactHistory other : state.facts().lives(FactKey.of(first))) {
        FactChange ending = other.ending();
        boolean isReplaced =
            ending != null
                && (life.changes().contains(ending)
                    || (ending.saidAt().equals(first.saidAt())
                        && ending.recordedAt().equals(first.recordedAt())
                        && Objects.equals(ending.episodeId(), first.episodeId())));
        boolean isSameValue =
            FactKey.normal(other.fact().value()).equals(FactKey.normal(first.value()));
        if ((isReplaced || isSameValue) && lives.add(other)) {
          open.add(other);
        }
      }
    }
    return lives;
  }

  /**
   * Returns the phrases to mask for a fact. Its value is masked everywhere, except in turns that
   * give the same value to somebody else. A value may not stand in its own message word for word,
   * as with "sister named Mia". Then the names in it are masked as well or, if it has none, its
   * single words in its own turns.
   */
  private static Stream<Mentions.Sought> phrasesOf(Fact fact, OwnerState state) {
    List<Episode> sources =
        fact.episodeIds().stream().flatMap(id -> state.episodes().byId(id).stream()).toList();
    Set<String> ownTurns = sources.stream().map(Episode::turnId).collect(toSet());
    List<Long> value = Mentions.termsOf(fact.value());
    Set<String> ofOthers =
        state.facts().changes().values().stream()
            .filter(
                other ->
                    !other.subject().equalsIgnoreCase(fact.subject())
                        && Mentions.termsOf(other.value()).equals(value))
            .map(other -> turnOf(other.episodeId(), state))
            .filter(turn -> !turn.isEmpty() && !ownTurns.contains(turn))
            .collect(toSet());
    Predicate<String> anywhere = turn -> !ofOthers.contains(turn);
    List<Word> words = Mentions.wordsOf(fact.value());
    boolean isGeneric =
        GENERIC.matcher(fact.value().strip()).matches()
            || words.stream().allMatch(word -> word.is(Trait.STOP));
    Mentions.Sought whole = new Mentions.Sought(value, isGeneric ? ownTurns::contains : anywhere);
    if (sources.stream()
        .allMatch(
            source -> Collections.indexOfSubList(Mentions.termsOf(source.text()), value) >= 0)) {
      return Stream.of(whole);
    }
    List<Word> names =
        words.stream()
            .filter(
                word ->
                    Character.isUpperCase(fact.value().charAt(word.start()))
                        && !word.is(Trait.STOP))
            .toList();
    return Stream.concat(
        Stream.of(whole),
        (names.isEmpty() ? words.stream().filter(word -> !word.is(Trait.STOP)) : names.stream())
            .map(
                word ->
                    new Mentions.Sought(
                        List.of(word.term()), names.isEmpty() ? ownTurns::contains : anywhere)));
  }

  private static String turnOf(@Nullable String episodeId, OwnerState state) {
    return Optional.ofNullable(episodeId)
        .flatMap(state.episodes()::byId)
        .map(Episode::turnId)
        .orElse("");
  }

  private record Preview(
      List<SemanticFact> facts, List<EpisodicEntry> episodes, Map<Episode, Rewrite> rewritten)
      implements Forgetting {
    @Override
    public String remainderOf(EpisodicEntry episode) {
      return episode instanceof Episode stored && rewritten.containsKey(stored)
          ? rewritten.get(stored).text()
          : episode.text();
    }
  }
}
