package dev.engram4j.internal.memory;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.Facts;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.facts.FactLedger;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.internal.facts.Moment;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.FactChange.Operation;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Quoting;
import dev.engram4j.internal.support.Scopes;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The facts that one scope sees.
 *
 * @param subject null for the owner where a key is given, and for all subjects where none is
 * @param asOf null for now
 */
public record ScopedFacts(
    OwnerCache owners,
    Capture capture,
    KeyRules rules,
    Clock clock,
    MemoryScope scope,
    @Nullable String subject,
    @Nullable Instant asOf)
    implements Facts {

  private static final Comparator<Fact> OLDEST_FIRST =
      comparing(Fact::validFrom).thenComparingLong(Fact::serial);
  private static final Comparator<Fact> BY_KEY =
      comparing((Fact fact) -> !fact.subject().equals(SemanticFact.USER))
          .thenComparing(Fact::subject, String.CASE_INSENSITIVE_ORDER)
          .thenComparing(Fact::key)
          .thenComparing(OLDEST_FIRST);

  @Override
  public Facts about(String subject) {
    return new ScopedFacts(
        owners, capture, rules, clock, scope, Limits.id("fact's subject", subject), asOf);
  }

  @Override
  public Facts asOf(Instant time) {
    return new ScopedFacts(
        owners, capture, rules, clock, scope, subject, requireNonNull(time, "time"));
  }

  @Override
  public SemanticFact put(FactDraft fact) {
    return state(Operation.PUT, fact);
  }

  @Override
  public SemanticFact add(FactDraft fact) {
    return state(Operation.ADD, fact);
  }

  @Override
  public Optional<SemanticFact> get(String key) {
    return current(key).stream().max(Fact.BY_TIME).map(SemanticFact.class::cast);
  }

  @Override
  public List<SemanticFact> getAll(String key) {
    return List.copyOf(current(key));
  }

  @Override
  public List<SemanticFact> list() {
    return List.copyOf(FactLedger.currentAmong(read(this::all), scope, false));
  }

  @Override
  public List<SemanticFact> history() {
    return List.copyOf(this.<List<Fact>>read(this::all));
  }

  @Override
  public List<SemanticFact> history(String key) {
    return List.copyOf(read(state -> valuesFrom(Instant.MIN, state, key)));
  }

  @Override
  public Optional<SemanticFact> byId(String id) {
    return read(state -> find(state, id).map(SemanticFact.class::cast));
  }

  @Override
  public int retract(String key) {
    return retractWhere(key, fact -> true);
  }

  @Override
  public boolean retract(String key, String value) {
    String wanted = FactKey.normal(value);
    return retractWhere(key, fact -> FactKey.normal(fact.value()).equals(wanted)) > 0;
  }

  @Override
  public SemanticFact correct(String id, String value) {
    return correct(id, FactDraft.of("any", value));
  }

  @Override
  public SemanticFact correct(String id, FactDraft replacement) {
    return write((state, write) -> write.correct(requireCurrent(state, id), replacement));
  }

  @Override
  public SemanticFact pin(String id, boolean pinned) {
    return write(
        (state, write) -> {
          Fact fact = requireCurrent(state, id);
          return fact.isPinned() == pinned
              ? fact
              : write.factOf(write.note(pinned ? Operation.PIN : Operation.UNPIN, fact));
        });
  }

  @Override
  public List<EpisodicEntry> lineage(String id) {
    return read(state -> sourcesOf(state, id));
  }

  @Override
  public boolean isLocked(String key) {
    String name = Limits.id("fact's key", key);
    return read(state -> rules.isLocked(state.facts(), name));
  }

  private SemanticFact state(Operation asked, FactDraft fact) {
    boolean isOwn = fact.origin().map(SemanticFact.Origin.APPLICATION::equals).orElse(true);
    Operation action = isOwn ? asked : rules.operationFor(fact.key(), asked);
    FactDraft draft = fact.subject(fact.subject().orElse(subjectOrUser()));
    return write((state, write) -> write.state(action, draft)).now(clock.instant());
  }

  private int retractWhere(String key, Predicate<Fact> chosen) {
    return write(
        (state, write) -> {
          List<Fact> facts =
              valuesFrom(Instant.MIN, state, key).stream()
                  .filter(fact -> fact.status() == SemanticFact.Status.CURRENT)
                  .filter(chosen)
                  .toList();
          facts.forEach(fact -> write.note(Operation.RETRACT, fact));
          return facts.size();
        });
  }

  private String subjectOrUser() {
    return subject == null ? SemanticFact.USER : subject;
  }

  /** Returns the values that a key has at this view's time. */
  private List<Fact> current(String key) {
    List<Fact> values =
        read(state -> valuesFrom(asOf == null ? clock.instant() : Instant.MIN, state, key));
    return FactLedger.currentAmong(values, scope, false);
  }

  private List<Fact> valuesFrom(Instant time, OwnerState state, String key) {
    String name = Limits.id("fact's key", key);
    Stream<FactKey> keys =
        Stream.concat(state.episodes().inEachService(scope), Stream.of(scope.owner()))
            .map(place -> FactKey.of(place.agent().orElse(null), subjectOrUser(), name))
            .distinct();
    return seen(keys.flatMap(each -> state.facts().livesFrom(each, time, List.of()).stream()))
        .sorted(OLDEST_FIRST)
        .toList();
  }

  private List<Fact> all(OwnerState state) {
    return seen(state.facts().lives().stream())
        .filter(
            fact ->
                subject == null || FactKey.normal(subject).equals(FactKey.normal(fact.subject())))
        .sorted(BY_KEY)
        .toList();
  }

  private Optional<Fact> find(OwnerState state, String id) {
    return seen(state.facts().historyOf(id).stream()).findFirst();
  }

  private List<EpisodicEntry> sourcesOf(OwnerState state, String id) {
    return state
        .facts()
        .historyOf(id)
        .filter(history -> Scopes.sees(scope, history.fact().scope()))
        .stream()
        .flatMap(
            history ->
                Stream.concat(history.changes().stream(), Stream.ofNullable(history.ending())))
        .flatMap(change -> Stream.ofNullable(change.episodeId()))
        .flatMap(episodeId -> state.episodes().byId(scope, episodeId).stream())
        .distinct()
        .map(EpisodicEntry.class::cast)
        .toList();
  }

  private Stream<Fact> seen(Stream<FactHistory> histories) {
    Moment moment = new Moment(asOf == null ? clock.instant() : asOf, asOf == null);
    return histories
        .map(FactHistory::fact)
        .filter(fact -> Scopes.sees(scope, fact.scope()))
        .flatMap(fact -> Stream.ofNullable(moment.see(fact)));
  }

  private Fact requireCurrent(OwnerState state, String id) {
    return find(state, id)
        .filter(fact -> fact.status() == SemanticFact.Status.CURRENT)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "No current fact of %s has the id %s.".formatted(scope, Quoting.quote(id))));
  }

  private <T> T read(Function<OwnerState, T> look) {
    return owners.read(scope, look);
  }

  private <T> T write(BiFunction<OwnerState, FactWrite, T> plan) {
    if (asOf != null) {
      throw new IllegalStateException(
          "A view of the past is read-only. To date a fact back, set FactDraft.validFrom.");
    }
    return owners.write(
        scope, (state, change) -> plan.apply(state, new FactWrite(capture, rules, state, change)));
  }
}
