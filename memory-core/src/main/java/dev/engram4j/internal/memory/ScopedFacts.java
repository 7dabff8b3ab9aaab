package dev.engram4j.internal.memory;

import static java.util.Objects.requireNonNull;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.Facts;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.FactChange.Operation;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Quoting;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;

/** The facts that one scope sees. */
public final class ScopedFacts implements Facts {
  private final OwnerCache owners;
  private final Capture capture;
  private final KeyRules rules;
  private final Clock clock;
  private final FactView view;

  public ScopedFacts(
      OwnerCache owners, Capture capture, KeyRules rules, Clock clock, FactView view) {
    this.owners = owners;
    this.capture = capture;
    this.rules = rules;
    this.clock = clock;
    this.view = view;
  }

  @Override
  public Facts about(String subject) {
    return new ScopedFacts(
        owners, capture, rules, clock, view.about(Limits.id("fact's subject", subject)));
  }

  @Override
  public Facts asOf(Instant time) {
    return new ScopedFacts(owners, capture, rules, clock, view.at(requireNonNull(time, "time")));
  }

  @Override
  public SemanticFact put(String key, String value) {
    return put(FactDraft.of(key, value));
  }

  @Override
  public SemanticFact put(FactDraft fact) {
    return state(Operation.PUT, fact);
  }

  @Override
  public SemanticFact add(String key, String value) {
    return add(FactDraft.of(key, value));
  }

  @Override
  public SemanticFact add(FactDraft fact) {
    return state(Operation.ADD, fact);
  }

  @Override
  public Optional<SemanticFact> get(String key) {
    return read(state -> view.current(state, key)).stream()
        .max(Fact.BY_TIME)
        .map(SemanticFact.class::cast);
  }

  @Override
  public List<SemanticFact> getAll(String key) {
    return List.copyOf(read(state -> view.current(state, key)));
  }

  @Override
  public List<SemanticFact> list() {
    return List.copyOf(read(state -> view.current(view.history(state))));
  }

  @Override
  public List<SemanticFact> history() {
    return List.copyOf(this.<List<Fact>>read(view::history));
  }

  @Override
  public List<SemanticFact> history(String key) {
    return List.copyOf(read(state -> view.history(state, key)));
  }

  @Override
  public Optional<SemanticFact> byId(String id) {
    return read(state -> view.byId(state, id).map(SemanticFact.class::cast));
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
    return write(
        (state, write) -> {
          Fact old = requireCurrent(state, id);
          // A value that was put may since have been joined by others, which a put would end.
          boolean alone =
              old.singleValued()
                  && state.facts().current(view.scope(), false, clock.instant()).stream()
                          .filter(fact -> fact.key().equals(old.key()))
                          .filter(fact -> fact.subject().equalsIgnoreCase(old.subject()))
                          .count()
                      == 1;
          if (!alone && !FactKey.normal(old.value()).equals(FactKey.normal(replacement.value()))) {
            write.note(Operation.SUPERSEDE, old);
          }
          return write.state(
              alone ? Operation.PUT : Operation.ADD,
              inPlaceOf(old, replacement),
              write.scopeOf(old));
        });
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
    return read(state -> view.lineage(state, id));
  }

  @Override
  public boolean isLocked(String key) {
    String name = Limits.id("fact's key", key);
    return read(state -> rules.isLocked(state.facts(), name));
  }

  private SemanticFact state(Operation asked, FactDraft fact) {
    boolean isOwn = fact.origin().map(SemanticFact.Origin.APPLICATION::equals).orElse(true);
    Operation action = isOwn ? asked : rules.operationFor(fact.key(), asked);
    FactDraft draft = fact.subject(fact.subject().orElse(view.subjectOrUser()));
    return write((state, write) -> write.state(action, draft, write.scope())).now(clock.instant());
  }

  private int retractWhere(String key, Predicate<Fact> chosen) {
    return write(
        (state, write) -> {
          List<Fact> facts =
              view.history(state, key).stream()
                  .filter(fact -> fact.status() == SemanticFact.Status.CURRENT)
                  .filter(chosen)
                  .toList();
          facts.forEach(fact -> write.note(Operation.RETRACT, fact));
          return facts.size();
        });
  }

  /** Returns the replacement under the old fact's key, keeping whatever it does not set itself. */
  private static FactDraft inPlaceOf(Fact old, FactDraft given) {
    FactDraft draft =
        FactDraft.of(old.key(), given.value())
            .subject(old.subject())
            .importance(given.importance().orElse(old.importance()))
            .episodeIds(given.episodeIds());
    draft = given.text().map(draft::text).orElse(draft);
    draft = given.expiresAt().or(old::validUntil).map(draft::expiresAt).orElse(draft);
    draft = given.origin().map(draft::origin).orElse(draft);
    draft = given.source().map(draft::source).orElse(draft);
    draft =
        given.confidence().isPresent() ? draft.confidence(given.confidence().getAsDouble()) : draft;
    return given.isPinned() || old.isPinned() ? draft.pinned() : draft;
  }

  private Fact requireCurrent(OwnerState state, String id) {
    return view.byId(state, id)
        .filter(fact -> fact.status() == SemanticFact.Status.CURRENT)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "No current fact of %s has the id %s."
                        .formatted(view.scope(), Quoting.quote(id))));
  }

  private <T> T read(Function<OwnerState, T> look) {
    return owners.read(view.scope(), look);
  }

  private <T> T write(BiFunction<OwnerState, FactWrite, T> plan) {
    if (view.asOf() != null) {
      throw new IllegalStateException(
          "A view of the past is read-only. To date a fact back, set FactDraft.validFrom.");
    }
    return owners.write(
        view.scope(),
        (state, change) -> plan.apply(state, new FactWrite(capture, rules, clock, state, change)));
  }
}
