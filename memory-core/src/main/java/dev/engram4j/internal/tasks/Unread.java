package dev.engram4j.internal.tasks;

import static java.util.Comparator.comparing;

import dev.engram4j.Role;
import dev.engram4j.internal.facts.ModelInput;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.recall.StatementSplitter;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.SortedMaps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** Finds the messages that an extractor has yet to read, and makes batches of them. */
final class Unread {
  private static final int MOST_MESSAGES = 10;
  private static final int MOST_CHARS = 20_000;
  private static final int MOST_EVENTS = 10;

  /** How far from a message its answer, or an event that it may refer to, is looked for. */
  private static final int NEAR_EPISODES = 50;

  private Unread() {}

  /** Returns the messages that were stored for an extractor and still wait for it, in order. */
  static Stream<Episode> news(OwnerState state) {
    long done = state.progress(OwnerState.EXTRACTION);
    return SortedMaps.values(state.episodes().bySerial().tailMap(done, false))
        .filter(Episode::awaitsExtraction);
  }

  /** Returns the other messages without notes, in no order. */
  static Stream<Episode> history(OwnerState state) {
    return state.episodes().bySerial().values().stream()
        .filter(episode -> episode.tellsOfUser() && !state.awaitsExtraction(episode))
        .filter(episode -> isOpen(state, episode));
  }

  /** Returns as many of the first messages as one call reads. */
  static List<Episode> firstOf(Stream<Episode> messages) {
    List<Episode> taken = new ArrayList<>();
    int chars = 0;
    for (Iterator<Episode> rest = messages.limit(MOST_MESSAGES).iterator();
        rest.hasNext() && chars < MOST_CHARS; ) {
      taken.add(rest.next());
      chars += ModelInput.shown(taken.get(taken.size() - 1)).length();
    }
    return taken;
  }

  /** Returns the messages with their answers, in order. */
  static List<Episode> withAnswers(OwnerState state, Collection<Episode> messages) {
    return inOrder(
        messages.stream().flatMap(one -> Stream.concat(Stream.of(one), answerTo(one, state))));
  }

  /** Returns the same with the events that came since the user's message before each. */
  static List<Episode> withContext(OwnerState state, Collection<Episode> messages) {
    Stream<Episode> events =
        messages.stream()
            .flatMap(
                message ->
                    state
                        .episodes()
                        .before(message.scope(), message.place())
                        .limit(NEAR_EPISODES)
                        .takeWhile(other -> other.role() != Role.USER))
            .filter(StatementSplitter::isEvent)
            .sorted(comparing(Episode::place).reversed())
            .limit(MOST_EVENTS);
    return inOrder(Stream.concat(withAnswers(state, messages).stream(), events));
  }

  /**
   * Returns the episodes of a batch that were not erased, withheld or settled while it was read.
   */
  static List<Episode> remaining(OwnerState state, List<Episode> batch) {
    return batch.stream()
        .filter(episode -> state.holds(episode.serial()) && isOpen(state, episode))
        .toList();
  }

  /** Returns whether an episode has no notes. */
  static boolean isOpen(OwnerState state, Episode episode) {
    return state.notes().on(episode).isEmpty();
  }

  private static Stream<Episode> answerTo(Episode message, OwnerState state) {
    return SortedMaps.values(
            state.episodes().conversation(message.scope()).tailMap(message.place(), false))
        .limit(NEAR_EPISODES)
        .takeWhile(next -> next.role() != Role.USER)
        .filter(next -> next.role() == Role.ASSISTANT)
        .limit(1);
  }

  private static List<Episode> inOrder(Stream<Episode> episodes) {
    return episodes.sorted(comparing(Episode::time).thenComparing(Episode::place)).toList();
  }
}
