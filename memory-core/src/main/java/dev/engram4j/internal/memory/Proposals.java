package dev.engram4j.internal.memory;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.FactChanges;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.facts.Findings;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.internal.facts.Provisional;
import dev.engram4j.internal.facts.grammar.LocalExtractor;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.FactChange.Operation;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.support.SortedMaps;
import dev.engram4j.internal.text.RolePlay;
import dev.engram4j.spi.FactProposal;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Turns what an extractor proposes into fact changes, as far as the keys' rules allow. */
public final class Proposals {
  private static final LocalExtractor LOCAL = new LocalExtractor();

  private final UnaryOperator<String> redactor;
  private final KeyRules rules;

  public Proposals(UnaryOperator<String> redactor, KeyRules rules) {
    this.redactor = redactor;
    this.rules = rules;
  }

  /**
   * Adds the fact changes and the notes that were found in the users' messages among the sources.
   */
  public void store(OwnerState state, CommitBuilder change, Findings found, List<Episode> sources) {
    found.facts().forEach(proposal -> decide(state, change, proposal, sources, false));
    for (Notes notes : found.notes()) {
      sources.stream()
          .filter(source -> source.id().equals(notes.id()))
          .forEach(source -> change.add(notes.on(source, change.nextSerial())));
    }
  }

  /**
   * Adds the facts that the local extractor finds in a commit's episodes. Its grammar cannot know
   * what the application means by a key that it has described, so proposals for those are dropped.
   */
  void extractLocally(
      OwnerState state,
      CommitBuilder change,
      List<Episode> episodes,
      boolean corrected,
      Predicate<FactProposal> isMeant) {
    if (episodes.isEmpty()) {
      return;
    }
    Episode first = episodes.get(0);
    MemoryScope scope = first.scope();
    NavigableMap<Long, Episode> preceding =
        scope.conversation().isEmpty()
            ? Collections.emptyNavigableMap()
            : state.episodes().conversation(scope).headMap(first.place(), false).descendingMap();
    List<EpisodicEntry> earnest = RolePlay.outside(episodes, SortedMaps.values(preceding));
    List<SemanticFact> known = List.copyOf(state.facts().current(scope, false, change.now()));
    // "Sorry, I meant B" may be the first message of a conversation. It then corrects the last
    // messages of any other.
    Supplier<Stream<? extends EpisodicEntry>> earlier =
        () ->
            preceding.isEmpty()
                ? state.episodes().before(scope, first.place())
                : SortedMaps.values(preceding);
    List<FactProposal> proposed =
        corrected && !earnest.isEmpty()
            ? LOCAL.extractAgain(earnest.get(0), known, earlier)
            : LOCAL.extract(earnest, known, earlier);
    boolean areProvisional = episodes.stream().anyMatch(Episode::awaitsExtraction);
    proposed.stream()
        .filter(isMeant)
        .filter(proposal -> !rules.isDescribed(proposal.fact().key()))
        .map(
            proposal ->
                areProvisional
                    ? FactProposal.of(proposal.action(), proposal.fact().source(Provisional.SOURCE))
                    : proposal)
        .forEach(proposal -> decide(state, change, proposal, episodes, !corrected));
  }

  private void decide(
      OwnerState state,
      CommitBuilder change,
      FactProposal proposal,
      List<Episode> sources,
      boolean areNew) {
    FactDraft draft = proposal.fact().source(proposal.fact().source().orElse("extractor"));
    if (rules.isLocked(state.facts(), draft.key())) {
      return;
    }
    Operation action = rules.operationFor(draft.key(), Operation.valueOf(proposal.action().name()));
    Instant now = state.monotonic(change.now());
    for (Episode episode : sources) {
      if (episode.role() == Role.USER && draft.episodeIds().contains(episode.id())) {
        MemoryScope scope =
            action == Operation.RETRACT
                ? scopeHolding(state, episode.scope(), draft)
                : episode.scope();
        // What is said just now supersedes older facts, even if the clock has stepped back.
        Instant said = areNew && episode.time().equals(change.now()) ? now : episode.time();
        Instant saidAt = orderedAt(state, keyOf(draft, scope), said, change.now());
        var occasion =
            new FactChanges.Occasion(
                change.nextSerial(), episode.place(), scope, saidAt, now, episode.id());
        FactChange proposed =
            FactChanges.of(action, draft, SemanticFact.Origin.STATED, occasion, redactor);
        change.add(rules.stamped(state.facts(), proposed));
      }
    }
  }

  /**
   * Returns the time by which a change is ordered. Nothing can have been said in the future, so a
   * date ahead counts as now, and what is said today follows whatever was stored with such a date.
   */
  private static Instant orderedAt(OwnerState state, FactKey key, Instant said, Instant now) {
    Instant latest = state.monotonic(now);
    return said.isAfter(now.minus(Duration.ofDays(1)))
        ? state.facts().pastAnyDatedAhead(key, said.isAfter(latest) ? latest : said, now)
        : said;
  }

  static FactKey keyOf(FactDraft draft, MemoryScope scope) {
    return FactKey.of(
        scope.agent().orElse(null), draft.subject().orElse(SemanticFact.USER), draft.key());
  }

  /**
   * Returns the scope in which to retract a value: that of all agents if only the shared key holds
   * it, and otherwise the episode's own.
   */
  private static MemoryScope scopeHolding(OwnerState state, MemoryScope scope, FactDraft draft) {
    FactKey own = keyOf(draft, scope);
    return holds(state, own, draft) || !holds(state, own.withoutAgent(), draft)
        ? scope
        : Scopes.withoutAgent(scope);
  }

  private static boolean holds(OwnerState state, FactKey key, FactDraft draft) {
    String value = FactKey.normal(draft.value());
    return state.facts().lives(key).stream()
        .anyMatch(
            history ->
                history.ending() == null && FactKey.normal(history.fact().value()).equals(value));
  }
}
