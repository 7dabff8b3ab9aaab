package dev.engram4j.internal.tasks;

import static java.util.Comparator.comparing;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.facts.Findings;
import dev.engram4j.internal.facts.ModelExtractor;
import dev.engram4j.internal.facts.ModelInput;
import dev.engram4j.internal.facts.grammar.LocalExtractor;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Plan;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.journal.Task.Urgency;
import dev.engram4j.internal.memory.Proposals;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Listeners;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.FactProposal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Has the model take notes on messages that have none, newest first and within an {@link
 * Allowance}: those stored without a model, those that it failed on, and those masked since.
 */
final class HistoryReading implements Task {
  private static final String NAME = "notes";

  /** What this instance has learned of an owner. It is forgotten hourly, so all is tried again. */
  private static final class Tried {
    /** The serials of the messages that the model failed on, which must not hold up the rest. */
    final Set<Long> setAside = ConcurrentHashMap.newKeySet();

    /** How many messages lacked notes when none of them could be read. */
    volatile long unreadable;
  }

  private final Cache<MemoryScope, Tried> tried =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .expireAfterWrite(Duration.ofHours(1))
          .maximumSize(50_000)
          .build();

  private final ModelExtractor model;
  private final EarlierNotes earlier;
  private final Proposals proposals;
  private final Allowance allowance;
  private final LeasedModelCall work;
  private final Listeners listeners;

  /** Takes a model that charges the allowance. */
  HistoryReading(
      ModelExtractor model,
      EarlierNotes earlier,
      Proposals proposals,
      Allowance allowance,
      Claims claims,
      Listeners listeners) {
    this.model = model;
    this.earlier = earlier;
    this.proposals = proposals;
    this.allowance = allowance;
    this.work = new LeasedModelCall(NAME, claims);
    this.listeners = listeners;
  }

  @Override
  public boolean isPending(OwnerJournal journal) {
    long lacking = journal.readCached(HistoryReading::lacking);
    return lacking > 0 && lacking != triedOf(journal).unreadable;
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    Duration wait = allowance.untilRenewed();
    if (wait.isZero() && urgency == Urgency.LEISURELY) {
      wait = allowance.untilTurnOf(journal.owner());
    }
    if (!wait.isZero()) {
      return Optional.of(wait);
    }
    long before = journal.readCached(state -> Unread.history(state).count());
    Optional<Duration> next = work.step(journal, urgency, state -> nextJob(journal, state));
    long left = journal.readCached(state -> Unread.history(state).count());
    if (left < before) {
      listeners.tell(listener -> listener.historyRead((int) (before - left), (int) left));
    }
    return next;
  }

  /** Counts the messages without notes that are not new. */
  private static long lacking(OwnerState state) {
    int unread = state.episodes().tellingOfUser() - state.notes().bySerial().size();
    boolean hasNews =
        state.episodes().lastAwaitingExtraction() > state.progress(OwnerState.EXTRACTION);
    return hasNews
        ? unread - Unread.news(state).filter(one -> state.notes().on(one).isEmpty()).count()
        : unread;
  }

  private Optional<LeasedModelCall.Job> nextJob(OwnerJournal journal, OwnerState state) {
    Tried known = triedOf(journal);
    List<Episode> newestFirst =
        Unread.history(state)
            .filter(message -> !known.setAside.contains(message.serial()))
            .sorted(comparing(Episode::time).thenComparing(Episode::place).reversed())
            .toList();
    if (newestFirst.isEmpty()) {
      known.unreadable = lacking(state);
      return Optional.empty();
    }
    Optional<String> agent = newestFirst.get(0).scope().agent();
    List<Episode> messages =
        Unread.firstOf(newestFirst.stream().filter(one -> one.scope().agent().equals(agent)));
    List<Episode> episodes = Unread.withContext(state, messages);
    List<SemanticFact> pinned =
        state.facts().lives().stream()
            .<SemanticFact>map(FactHistory::fact)
            .filter(
                fact ->
                    fact.isPinned()
                        && fact.status() == SemanticFact.Status.CURRENT
                        && Scopes.sees(messages.get(0).scope(), fact.scope()))
            .toList();
    // The notes themselves say what is done. The progress only ends the claim, so it counts
    // batches.
    return Optional.of(
        new LeasedModelCall.Job(
            state.progress(NAME) + 1,
            () -> read(journal, episodes, pinned),
            () -> messages.forEach(message -> known.setAside.add(message.serial()))));
  }

  private Plan<?> read(OwnerJournal journal, List<Episode> episodes, List<SemanticFact> known) {
    Findings found =
        model.readHistory(new ModelInput(episodes, known, earlier.beside(journal, episodes)));
    List<FactProposal> missed =
        found.facts().stream().filter(fact -> wasMissed(fact, episodes)).toList();
    Findings kept = new Findings(missed, found.notes(), List.of(), found.isSound());
    return (state, change) -> {
      proposals.store(state, change, kept, Unread.remaining(state, episodes));
      return true;
    };
  }

  /** A fact that an extractor has had before may have been erased since, and must not come back. */
  private static boolean wasMissed(FactProposal proposal, List<Episode> episodes) {
    return episodes.stream()
        .filter(source -> proposal.fact().episodeIds().contains(source.id()))
        .noneMatch(
            source ->
                source.awaitsExtraction()
                    || new LocalExtractor()
                        .extract(List.of(source), List.of()).stream()
                            .anyMatch(drawn -> drawn.fact().key().equals(proposal.fact().key())));
  }

  private Tried triedOf(OwnerJournal journal) {
    return tried.get(journal.owner(), owner -> new Tried());
  }
}
