package dev.engram4j.internal.chat;

import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.internal.chat.ChatGateway.Briefing;
import dev.engram4j.internal.journal.Glimpse;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.memory.Patience;
import dev.engram4j.internal.memory.Recaller;
import dev.engram4j.internal.recall.Recall;
import dev.engram4j.internal.support.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a turn its window and pinned facts while its owner is still loading: from a glimpse until
 * the journal is read, and then from that until the search index is built.
 */
final class ColdStart {
  private static final Logger log = LoggerFactory.getLogger(ColdStart.class);

  // The shares of the deadline that a turn waits: before it asks for a glimpse, so that small
  // owners never do; and for the journal, without which recall has no chance.
  private static final double BEFORE_GLIMPSE = 0.05;
  private static final double FOR_JOURNAL = 0.5;

  private final Recaller recaller;
  private final Workers workers;
  private final Duration deadline;

  /**
   * A turn whose ordinary reading is under way.
   *
   * @param began its {@link System#nanoTime}
   * @param read all but its recall, once the journal is loaded
   * @param found done once the turn has all that it asked for
   */
  record ColdTurn(
      OwnerJournal journal,
      MemoryScope scope,
      @Nullable Query query,
      boolean wantsWindow,
      TurnsUnderWay earlier,
      Instant time,
      long began,
      CompletableFuture<Briefing> read,
      CompletableFuture<?> found) {}

  ColdStart(Recaller recaller, Workers workers, Duration deadline) {
    this.recaller = recaller;
    this.workers = workers;
    this.deadline = deadline;
  }

  /** Waits up to the deadline, and returns what stands in for the reading if that is late. */
  Optional<Briefing> standIn(ColdTurn turn) {
    long forRecall = Patience.ofTurn(deadline, false).forSpaces();
    await(turn.found(), turn, BEFORE_GLIMPSE);
    if (turn.found().isDone()) {
      return Optional.empty();
    }
    CompletableFuture<Briefing> fromGlimpse = new CompletableFuture<>();
    CompletableFuture<Briefing> fromJournal = new CompletableFuture<>();
    if (!turn.journal().isLoaded()) {
      attempt(
          fromGlimpse, () -> turn.journal().glimpse(turn.scope()).map(seen -> brief(seen, turn)));
    }
    attempt(fromJournal, () -> Optional.of(withPinned(Workers.join(turn.read()), turn)));
    await(turn.read(), turn, FOR_JOURNAL);
    if (turn.read().isDone()) {
      Workers.await(turn.found(), forRecall - System.nanoTime());
    }
    await(CompletableFuture.anyOf(turn.found(), fromJournal, fromGlimpse), turn, 1);
    return turn.found().isDone()
        ? Optional.empty()
        : Stream.of(fromJournal, fromGlimpse)
            .filter(CompletableFuture::isDone)
            .findFirst()
            .map(CompletableFuture::join);
  }

  /** Completes the result only if the work gives one. The ordinary reading reports any failure. */
  private void attempt(CompletableFuture<Briefing> result, Supplier<Optional<Briefing>> work) {
    var unused =
        workers
            .submit(work)
            .whenComplete(
                (briefing, failure) -> {
                  if (failure == null) {
                    briefing.ifPresent(result::complete);
                  } else {
                    log.debug("Nothing stands in for an owner that is loading.", failure);
                  }
                });
  }

  private void await(CompletableFuture<?> work, ColdTurn turn, double share) {
    Workers.await(work, turn.began() + (long) (share * deadline.toNanos()) - System.nanoTime());
  }

  private Briefing brief(Glimpse glimpse, ColdTurn turn) {
    MemoryScope scope = turn.scope();
    return new Briefing(
        turn.wantsWindow()
            ? SentMessage.messagesOf(
                turn.earlier()
                    .after(WindowEditor.readForModel(glimpse, scope), scope, glimpse.erasedAt()))
            : List.of(),
        pinned(glimpse.state(), turn).map(Recall::finish),
        new Since(turn.time(), glimpse.sequence(), true));
  }

  private Briefing withPinned(Briefing read, ColdTurn turn) {
    return read.with(turn.journal().readCached(state -> pinned(state, turn)).map(Recall::finish));
  }

  private Optional<Recall> pinned(OwnerState state, ColdTurn turn) {
    return Optional.ofNullable(turn.query())
        .map(query -> recaller.pinned(state, turn.scope(), query));
  }
}
