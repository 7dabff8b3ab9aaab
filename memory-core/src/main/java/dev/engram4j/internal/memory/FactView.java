package dev.engram4j.internal.memory;

import static java.util.Comparator.comparing;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.facts.FactLedger;
import dev.engram4j.internal.facts.Moment;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Scopes;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which facts a reader sees in a state.
 *
 * @param subject null for the owner where a key is given, and for all subjects where none is
 * @param asOf null for now
 */
public record FactView(
    MemoryScope scope, @Nullable String subject, @Nullable Instant asOf, Clock clock) {
  private static final Comparator<Fact> OLDEST_FIRST =
      comparing(Fact::validFrom).thenComparingLong(Fact::serial);
  private static final Comparator<Fact> BY_KEY =
      comparing((Fact fact) -> !fact.subject().equals(SemanticFact.USER))
          .thenComparing(Fact::subject, String.CASE_INSENSITIVE_ORDER)
          .thenComparing(Fact::key)
          .thenComparing(OLDEST_FIRST);

  FactView about(String otherSubject) {
    return new FactView(scope, otherSubject, asOf, clock);
  }

  FactView at(Instant time) {
    return new FactView(scope, subject, time, clock);
  }

  String subjectOrUser() {
    return subject == null ? SemanticFact.USER : subject;
  }

  List<Fact> history(OwnerState state, String key) {
    return from(Instant.MIN, state, key);
  }

  /** Returns the values that a key has at this view's time. */
  List<Fact> current(OwnerState state, String key) {
    return current(from(asOf == null ? clock.instant() : Instant.MIN, state, key));
  }

  private List<Fact> from(Instant time, OwnerState state, String key) {
    String name = Limits.id("fact's key", key);
    Stream<FactKey> keys =
        Stream.concat(state.episodes().inEachService(scope), Stream.of(scope.owner()))
            .map(place -> FactKey.of(place.agent().orElse(null), subjectOrUser(), name))
            .distinct();
    return seen(keys.flatMap(each -> state.facts().livesFrom(each, time, List.of()).stream()))
        .sorted(OLDEST_FIRST)
        .toList();
  }

  List<Fact> history(OwnerState state) {
    return seen(state.facts().lives().stream())
        .filter(
            fact ->
                subject == null || FactKey.normal(subject).equals(FactKey.normal(fact.subject())))
        .sorted(BY_KEY)
        .toList();
  }

  /** Returns the current ones among facts that this view has dated. */
  List<Fact> current(List<Fact> facts) {
    return FactLedger.currentAmong(facts, scope, false);
  }

  Optional<Fact> byId(OwnerState state, String id) {
    return seen(state.facts().historyOf(id).stream()).findFirst();
  }

  List<EpisodicEntry> lineage(OwnerState state, String id) {
    return state
        .facts()
        .historyOf(id)
        .filter(history -> Scopes.sees(scope, history.fact().scope()))
        .stream()
        .flatMap(
            history ->
                Stream.concat(history.statements().stream(), Stream.ofNullable(history.ending())))
        .flatMap(change -> Stream.ofNullable(change.episodeId()))
        .flatMap(episodeId -> state.episodes().byId(episodeId).stream())
        .filter(episode -> Scopes.sees(scope, episode.scope()))
        .distinct()
        .map(EpisodicEntry.class::cast)
        .toList();
  }

  private Stream<Fact> seen(Stream<FactHistory> histories) {
    Moment moment = asOf == null ? Moment.now(clock.instant()) : Moment.asOf(asOf);
    return histories
        .map(FactHistory::fact)
        .filter(fact -> Scopes.sees(scope, fact.scope()))
        .flatMap(fact -> Stream.ofNullable(moment.see(fact)));
  }
}
