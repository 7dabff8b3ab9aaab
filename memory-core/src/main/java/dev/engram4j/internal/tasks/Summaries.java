package dev.engram4j.internal.tasks;

import static java.util.Comparator.comparingLong;

import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.erase.Erasure;
import dev.engram4j.internal.erase.ErasureSweeper;
import dev.engram4j.internal.erase.Fate;
import dev.engram4j.internal.erase.Selection;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Plan;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.journal.Task.Urgency;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.LanguageModel;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Gives each finished conversation a summary, and renews that of a running one for the digest.
 * Conversations are taken in the order in which they were last written to, so one serial marks the
 * progress of each of the two jobs, and a conversation that resumes comes up again.
 *
 * <p>A running conversation is due when a turn that its summary does not cover has left the stored
 * window. The new summary covers the window too, so the model is called about once for each
 * window's worth of messages.
 */
final class Summaries implements Task {
  private static final String FINISHED = "summarize";
  private static final String RUNNING = "digest";

  /** Nobody announces the end of a conversation, so silence stands for it. */
  private static final Duration SILENCE = Duration.ofMinutes(30);

  /** A shorter conversation is its own best summary. */
  private static final int FEWEST_EPISODES = 6;

  /** Keeps a very small window from costing a model call on every turn. */
  private static final int FEWEST_UNCOVERED = 12;

  private static final double IMPORTANCE = 0.6;

  private final Summarizer summarizer;
  private final LeasedModelCall ofFinished;
  private final LeasedModelCall ofRunning;

  private final UnaryOperator<String> redactor;
  private final Clock clock;

  Summaries(LanguageModel model, Claims claims, UnaryOperator<String> redactor, Clock clock) {

    this.summarizer = new Summarizer(model);
    this.ofFinished = new LeasedModelCall(FINISHED, claims);
    this.ofRunning = new LeasedModelCall(RUNNING, claims);

    this.redactor = redactor;
    this.clock = clock;
  }

  /** Summarises a conversation on the caller's thread, whether or not it has finished. */
  Optional<EpisodicEntry> summarize(OwnerJournal journal, MemoryScope conversation) {
    List<Episode> sources = journal.read(state -> toRead(state, conversation));
    if (sources.isEmpty()) {
      return Optional.empty();
    }
    Plan<Optional<Episode>> plan;
    try {
      plan = summaryOf(sources);
    } catch (RuntimeException e) {
      throw EngramException.retryable("The model gave no summary: " + e.getMessage(), e);
    }
    Optional<Episode> summary = journal.write(journal.owner(), plan);
    ErasureSweeper.finish(journal);
    return Optional.of(
        summary.orElseThrow(
            () ->
                EngramException.retryable(
                    "Part of the conversation was erased while it was being summarised.", null)));
  }

  @Override
  public boolean isPending(OwnerJournal journal) {
    return journal.readCached(
        state -> state.lastSerial() > Math.min(state.progress(FINISHED), state.progress(RUNNING)));
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    Optional<Duration> next = journal.readCached(Summaries::nextEnding).map(this::untilFinished);
    if (next.equals(AGAIN)) {
      next =
          ofFinished.step(
              journal,
              urgency,
              state ->
                  nextEnding(state).filter(this::hasFinished).map(last -> job(state, last, true)));
    }
    if (journal.readCached(this::nextRunning).isEmpty()) {
      return next;
    }
    Optional<Duration> running =
        ofRunning.step(
            journal, urgency, state -> nextRunning(state).map(last -> job(state, last, false)));
    return Stream.concat(next.stream(), running.stream()).min(Duration::compareTo);
  }

  private boolean hasFinished(Episode last) {
    return untilFinished(last).isZero();
  }

  /**
   * Returns the job of summarising a conversation up to its last episode.
   *
   * @param isFinal whether the summary is dropped if the conversation resumes during the call. It
   *     then comes up again when it has finished.
   */
  private LeasedModelCall.Job job(OwnerState now, Episode last, boolean isFinal) {
    List<Episode> sources = toRead(now, last.scope());
    int size = sources(now, last.scope()).size();
    return new LeasedModelCall.Job(
        last.serial(),
        () -> {
          Plan<Optional<Episode>> store = summaryOf(sources);
          return (state, change) ->
              !isFinal || sources(state, last.scope()).size() == size
                  ? store.decide(state, change)
                  : Optional.empty();
        });
  }

  /** Returns the last episode of the conversation that has finished, or will finish, next. */
  private static Optional<Episode> nextEnding(OwnerState state) {
    return state.episodes().conversations().stream()
        .filter(scope -> scope.conversation().isPresent())
        .map(scope -> state.episodes().conversation(scope))
        .filter(episodes -> episodes.size() >= FEWEST_EPISODES)
        .map(episodes -> episodes.lastEntry().getValue())
        .filter(last -> !last.isSummary() && last.serial() > state.progress(FINISHED))
        .min(comparingLong(Episode::serial));
  }

  /** Returns the last episode of the running conversation whose summary is due next. */
  private Optional<Episode> nextRunning(OwnerState state) {
    return state.windows().conversations().stream()
        .map(scope -> state.episodes().conversation(scope).lastEntry())
        .filter(Objects::nonNull)
        .map(Map.Entry::getValue)
        .filter(last -> last.serial() > state.progress(RUNNING) && !hasFinished(last))
        .filter(last -> hasOutgrownWindow(state, Scopes.conversationOf(last.scope())))
        .min(comparingLong(Episode::serial));
  }

  private static boolean hasOutgrownWindow(OwnerState state, MemoryScope conversation) {
    List<Episode> uncovered = uncovered(state, conversation);
    if (uncovered.size() < FEWEST_UNCOVERED) {
      return false;
    }
    // An agent's turn is stored step by step, and joins the window only when it ends.
    String running = uncovered.get(uncovered.size() - 1).turnId();
    return uncovered.stream()
        .filter(episode -> episode.role() == Role.USER)
        .map(Episode::turnId)
        .findFirst()
        .filter(turn -> !turn.equals(running))
        .filter(
            turn ->
                state.windows().slots(conversation).stream()
                    .noneMatch(slot -> turn.equals(slot.turnId())))
        .isPresent();
  }

  private Duration untilFinished(Episode last) {
    Duration left = Duration.between(clock.instant(), last.time().plus(SILENCE));
    // An episode that is dated far ahead must not hold up the conversations behind it.
    return left.isNegative() || left.compareTo(SILENCE.multipliedBy(2)) > 0 ? Duration.ZERO : left;
  }

  /** Calls the model, and returns the plan that stores its summary if no source has gone since. */
  private Plan<Optional<Episode>> summaryOf(List<Episode> sources) {
    String text = redactor.apply(summarizer.summarize(sources));
    EpisodeDraft summary =
        EpisodeDraft.of(Role.APPLICATION, text)
            .kind(EpisodeKind.SUMMARY)
            .importance(IMPORTANCE)
            .source("summarizer");
    Episode last = sources.get(sources.size() - 1);
    MemoryScope conversation = Scopes.conversationOf(last.scope());
    return (state, change) -> {
      if (state.forwardedTo().isPresent()
          || !sources.stream()
              .allMatch(
                  source -> source.equals(state.episodes().bySerial().get(source.serial())))) {
        return Optional.empty();
      }
      Erasure.apply(state, change, new Selection(Fate.TIDY).add(summaries(state, conversation)));
      String turnId = "t-" + Names.random();
      return Optional.of(
          change.add(
              Episode.of(
                  summary,
                  change.nextSerial(),
                  turnId,
                  conversation,
                  last.time(),
                  last.zone(),
                  false)));
    };
  }

  /** Returns the episodes that are later than the conversation's summary; all if it has none. */
  private static List<Episode> uncovered(OwnerState state, MemoryScope conversation) {
    List<Episode> all = sources(state, conversation);
    // A summary bears the time of the last episode that it covers. Any that came while it was being
    // written precede it, and are later in time.
    return latestSummary(state, conversation)
        .map(
            summary ->
                all.stream()
                    .filter(
                        one -> one.place() > summary.place() || one.time().isAfter(summary.time()))
                    .toList())
        .orElse(all);
  }

  /** Returns all episodes or, of more than one call can read, the summary and what followed it. */
  private static List<Episode> toRead(OwnerState state, MemoryScope conversation) {
    List<Episode> all = sources(state, conversation);
    return all.size() <= Summarizer.MOST_EPISODES
        ? all
        : Stream.concat(
                latestSummary(state, conversation).stream(),
                uncovered(state, conversation).stream())
            .toList();
  }

  private static Optional<Episode> latestSummary(OwnerState state, MemoryScope conversation) {
    return summaries(state, conversation).stream().reduce((a, b) -> b);
  }

  private static List<Episode> sources(OwnerState state, MemoryScope conversation) {
    return state.episodes().conversation(conversation).values().stream()
        .filter(episode -> !episode.isAboutItsConversation())
        .toList();
  }

  private static List<Episode> summaries(OwnerState state, MemoryScope conversation) {
    return state.episodes().conversation(conversation).values().stream()
        .filter(Episode::isSummary)
        .toList();
  }
}
