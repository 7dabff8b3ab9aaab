package dev.engram4j.internal.tasks;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.Scopes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Renews the summary of a conversation that is still going on, for the digest. One is due when a
 * turn that the last summary does not cover has left the stored window. It then covers the window
 * too, so the model is called about once for each window's worth of messages.
 */
public final class RollingSummaries implements Task {
  private static final String NAME = "digest";

  /** Keeps a very small window from costing a model call on every turn. */
  private static final int FEWEST_EPISODES = 12;

  private final Summaries summaries;
  private final LeasedModelCall work;

  public RollingSummaries(Summaries summaries, Claims claims) {
    this.summaries = summaries;
    this.work = new LeasedModelCall(NAME, claims);
  }

  @Override
  public boolean isPending(OwnerJournal journal) {
    return journal.readCached(state -> state.lastSerial() > state.progress(NAME));
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    if (urgency == Urgency.CLOSING || journal.readCached(this::nextDue).isEmpty()) {
      return DONE;
    }
    return work.step(
        journal, urgency, state -> nextDue(state).map(last -> summaries.job(state, last, false)));
  }

  /** Returns the last episode of the conversation that is next in line. */
  private Optional<Episode> nextDue(OwnerState state) {
    return state.windows().conversations().stream()
        .map(scope -> state.episodes().conversation(scope).lastEntry())
        .filter(Objects::nonNull)
        .map(Map.Entry::getValue)
        .filter(last -> last.serial() > state.progress(NAME) && !summaries.hasFinished(last))
        .filter(last -> hasOutgrownWindow(state, Scopes.conversationOf(last.scope())))
        .min(comparingLong(Episode::serial));
  }

  private static boolean hasOutgrownWindow(OwnerState state, MemoryScope conversation) {
    List<Episode> uncovered = Summaries.uncovered(state, conversation);
    if (uncovered.size() < FEWEST_EPISODES) {
      return false;
    }
    Set<String> inWindow =
        state.windows().slots(conversation).stream()
            .map(Slot::turnId)
            .filter(Objects::nonNull)
            .collect(toSet());
    // An agent's turn is stored step by step, and joins the window only when it ends.
    String running = uncovered.get(uncovered.size() - 1).turnId();
    return uncovered.stream()
        .filter(episode -> episode.role() == Role.USER)
        .map(Episode::turnId)
        .findFirst()
        .filter(turn -> !turn.equals(running) && !inWindow.contains(turn))
        .isPresent();
  }
}
