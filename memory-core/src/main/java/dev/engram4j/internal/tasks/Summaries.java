package dev.engram4j.internal.tasks;

import static java.util.Comparator.comparingLong;

import dev.engram4j.EngramException;
import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.ErasureSweeper;
import dev.engram4j.internal.journal.ConversationIndex;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Plan;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.LanguageModel;
import java.time.Clock;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Gives each finished conversation a summary. Conversations are taken in the order in which they
 * were last written to, so one serial marks the progress, and one that resumes comes up again.
 */
public final class Summaries implements Task {
  private static final String NAME = "summarize";

  /** Nobody announces the end of a conversation, so silence stands for it. */
  private static final Duration SILENCE = Duration.ofMinutes(30);

  /** A shorter conversation is its own best summary. */
  private static final int FEWEST_EPISODES = 6;

  private static final double IMPORTANCE = 0.6;

  private final Summarizer summarizer;
  private final LeasedModelCall work;
  private final Eraser eraser;
  private final UnaryOperator<String> redactor;
  private final Clock clock;

  /** Creates the task. */
  public Summaries(
      LanguageModel model,
      Claims claims,
      Eraser eraser,
      UnaryOperator<String> redactor,
      Clock clock) {
    this.summarizer = new Summarizer(model);
    this.work = new LeasedModelCall(NAME, claims);
    this.eraser = eraser;
    this.redactor = redactor;
    this.clock = clock;
  }

  /** Summarises a conversation on the caller's thread, whether or not it has finished. */
  public Optional<EpisodicEntry> summarize(OwnerJournal journal, MemoryScope conversation) {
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
    return journal.readCached(state -> state.lastSerial() > state.progress(NAME));
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    Optional<Duration> wait = journal.readCached(Summaries::nextEnding).map(this::untilFinished);
    if (urgency == Urgency.CLOSING || wait.isEmpty()) {
      return DONE;
    }
    return wait.get().isZero() ? work.step(journal, urgency, this::nextJob) : wait;
  }

  private Optional<LeasedModelCall.Job> nextJob(OwnerState state) {
    return nextEnding(state).filter(this::hasFinished).map(last -> job(state, last, true));
  }

  boolean hasFinished(Episode last) {
    return untilFinished(last).isZero();
  }

  /**
   * Returns the job of summarising a conversation up to its last episode.
   *
   * @param isFinal whether the summary is dropped if the conversation resumes during the call. It
   *     then comes up again when it has finished.
   */
  LeasedModelCall.Job job(OwnerState now, Episode last, boolean isFinal) {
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

  /** Returns the last episode of the conversation that is next in line. */
  private static Optional<Episode> nextEnding(OwnerState state) {
    return state.episodes().conversations().stream()
        .filter(scope -> scope.conversation().isPresent())
        .map(scope -> state.episodes().conversation(scope))
        .filter(episodes -> episodes.size() >= FEWEST_EPISODES)
        .map(episodes -> episodes.lastEntry().getValue())
        .filter(last -> !isSummary(last) && last.serial() > state.progress(NAME))
        .min(comparingLong(Episode::serial));
  }

  private Duration untilFinished(Episode last) {
    Duration left = Duration.between(clock.instant(), last.time().plus(SILENCE));
    // An episode that is dated far ahead must not hold up the conversations behind it.
    return left.isNegative() || left.compareTo(SILENCE.multipliedBy(2)) > 0 ? Duration.ZERO : left;
  }

  /** Calls the model, and returns the plan that stores its summary if no source has gone since. */
  private Plan<Optional<Episode>> summaryOf(List<Episode> sources) {
    String text = redactor.apply(summarizer.summarize(sources));
    Episode last = sources.get(sources.size() - 1);
    return (state, change) -> {
      if (state.forwardedTo().isPresent()
          || !sources.stream()
              .allMatch(
                  source -> source.equals(state.episodes().bySerial().get(source.serial())))) {
        return Optional.empty();
      }
      List<Episode> earlier =
          episodes(state, last.scope()).stream().filter(Summaries::isSummary).toList();
      if (!earlier.isEmpty()) {
        eraser.eraseWithin(state, change, earlier);
      }
      long serial = change.nextSerial();
      return Optional.of(change.add(summary(serial, text, last)));
    };
  }

  private static Episode summary(long serial, String text, Episode last) {
    return new Episode(
        serial,
        serial,
        "e-" + Names.random(),
        "t-" + Names.random(),
        Scopes.conversationOf(last.scope()),
        Role.APPLICATION,
        Optional.empty(),
        EpisodeKind.SUMMARY,
        text,
        last.time(),
        last.zone(),
        IMPORTANCE,
        Optional.of("summarizer"),
        Map.of(),
        false,
        false);
  }

  /** Returns the episodes that are later than the conversation's summary; all if it has none. */
  static List<Episode> uncovered(OwnerState state, MemoryScope conversation) {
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
    return episodes(state, conversation).stream().filter(Summaries::isSummary).reduce((a, b) -> b);
  }

  private static List<Episode> sources(OwnerState state, MemoryScope conversation) {
    return episodes(state, conversation).stream()
        .filter(
            episode ->
                !ConversationIndex.isAboutItsConversation(episode)
                    && !state.episodes().withholdings().hides(episode))
        .toList();
  }

  private static Collection<Episode> episodes(OwnerState state, MemoryScope conversation) {
    return state.episodes().conversation(conversation).values();
  }

  private static boolean isSummary(Episode episode) {
    return episode.kind().equals(EpisodeKind.SUMMARY);
  }
}
