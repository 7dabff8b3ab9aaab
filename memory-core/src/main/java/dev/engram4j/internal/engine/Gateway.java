package dev.engram4j.internal.engine;

import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Turn;
import dev.engram4j.internal.chat.ChatGateway;
import dev.engram4j.internal.chat.CompletedTurn;
import dev.engram4j.internal.journal.Episode;
import dev.engram4j.internal.journal.WindowChange.Slot;
import dev.engram4j.internal.owner.OwnerJournal;
import dev.engram4j.internal.owner.WindowEditor;
import dev.engram4j.internal.window.WindowMessage;
import dev.engram4j.internal.window.Windows;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the two halves of a chat turn under the deadline, and lets the chat outlive their failure.
 */
final class Gateway implements ChatGateway {
  private static final Logger log = LoggerFactory.getLogger(Gateway.class);

  /** While the store is down, this many turns are tried anyway, with nobody waiting for them. */
  private static final int HOPEFUL_WRITES = 64;

  private final Context context;
  private final Recaller recaller;
  private final Recorder recorder;
  private final Workers workers;
  private final Windows windows;
  private final StoreWatch watch;
  private final Duration deadline;
  private final boolean failTurns;
  private final Semaphore hopefulWrites = new Semaphore(HOPEFUL_WRITES);
  private final AtomicLong lostTurns = new AtomicLong();

  Gateway(
      Context context, Settings settings, Recaller recaller, Recorder recorder, Workers workers) {
    this.context = context;
    this.recaller = recaller;
    this.recorder = recorder;
    this.workers = workers;
    this.windows = new StoredWindows(context.owners());
    this.watch = new StoreWatch(context.store(), workers.background());
    this.deadline = settings.turnDeadline;
    this.failTurns = settings.failTurns;
  }

  @Override
  public Briefing before(
      MemoryScope scope, @Nullable Query query, boolean withWindow, Set<String> sent) {
    boolean wantsWindow = withWindow && scope.conversation().isPresent();
    if (query == null && !wantsWindow) {
      return new Briefing(List.of(), Optional.empty());
    }
    if (!failTurns && watch.isDown()) {
      context.listeners().tell(listener -> listener.recallSkipped(down()));
      return new Briefing(List.of(), Optional.empty());
    }
    List<WindowMessage> messages = List.of();
    try {
      OwnerJournal journal = context.owners().of(scope);
      long heartbeats = journal.heartbeats();
      CompletableFuture<Map<Slot, WindowMessage>> window = new CompletableFuture<>();
      CompletableFuture<Optional<Recollection>> found =
          query == null
              ? window.thenApply(unused -> Optional.empty())
              : recall(journal, scope, query, window, sent).thenApply(Optional::of);
      workers.complete(
          window,
          () -> {
            journal.catchUp();
            return wantsWindow ? WindowEditor.read(journal, scope) : Map.of();
          });
      Workers.await(found, deadline.toNanos());
      if (wantsWindow) {
        messages = List.copyOf(awaitWhileLoading(window, journal, heartbeats).values());
      }
      if (!found.isDone()) {
        throw late();
      }
      return new Briefing(messages, Workers.join(found));
    } catch (RuntimeException e) {
      context.listeners().tell(listener -> listener.recallSkipped(e));
      if (failTurns) {
        throw e;
      }
      watch.suspect();
      warn("A turn of " + scope + " goes on without memory.", e);
      return new Briefing(messages, Optional.empty());
    }
  }

  @Override
  public Optional<Turn> after(CompletedTurn turn) {
    if (!failTurns && watch.isDown()) {
      if (hopefulWrites.tryAcquire()) {
        var unused = write(turn).whenComplete((stored, failure) -> hopefulWrites.release());
      } else {
        lost(turn, down());
      }
      return Optional.empty();
    }
    CompletableFuture<Turn> written = write(turn);
    try {
      OwnerJournal journal = context.owners().of(turn.scope());
      long heartbeats = journal.heartbeats();
      Workers.await(written, deadline.toNanos());
      return Optional.of(awaitWhileLoading(written, journal, heartbeats));
    } catch (RuntimeException e) {
      if (failTurns) {
        throw e;
      }
      watch.suspect();
      if (!written.isDone()) {
        warn("A turn of " + turn.scope() + " is still being recorded.", e);
      }
      return Optional.empty();
    }
  }

  @Override
  public Turn save(List<WindowMessage> earlier, CompletedTurn turn) {
    return recorder.record(turn, earlier);
  }

  @Override
  public boolean failsTurns() {
    return failTurns;
  }

  @Override
  public Windows windows() {
    return windows;
  }

  @Override
  public RecallProfile profile(MemoryScope scope) {
    return recaller.profile(scope);
  }

  @Override
  public String location() {
    return context.store().location();
  }

  @Override
  public void ping() {
    watch.ping();
  }

  /**
   * A network's delay passes while the query is embedded. A file is read first, on the same thread:
   * a second one would only take a core from the embedder.
   */
  private CompletableFuture<Recollection> recall(
      OwnerJournal journal,
      MemoryScope scope,
      Query query,
      CompletableFuture<Map<Slot, WindowMessage>> window,
      Set<String> sent) {
    Supplier<Recollection> recall =
        () ->
            recaller.recall(
                journal, scope, query, () -> alreadySent(scope, Workers.join(window), sent));
    return context.store().isRemote()
        ? workers.submit(recall)
        : window.thenApply(unused -> recall.get());
  }

  private CompletableFuture<Turn> write(CompletedTurn turn) {
    return workers
        .submit(() -> recorder.record(turn))
        .whenComplete(
            (stored, failure) -> {
              if (failure != null) {
                lost(
                    turn,
                    failure instanceof CompletionException && failure.getCause() != null
                        ? failure.getCause()
                        : failure);
              }
            });
  }

  /** After the deadline, waits on for as long as the owner's load makes headway. */
  private <T> T awaitWhileLoading(
      CompletableFuture<T> work, OwnerJournal journal, long heartbeatsAtStart) {
    long heartbeats = heartbeatsAtStart;
    while (!work.isDone()) {
      if (journal.heartbeats() == heartbeats) {
        throw late();
      }
      heartbeats = journal.heartbeats();
      Workers.await(work, deadline.toNanos());
    }
    return Workers.join(work);
  }

  private static Predicate<Episode> alreadySent(
      MemoryScope scope, Map<Slot, WindowMessage> window, Set<String> sent) {
    Set<String> turns = new HashSet<>();
    Set<String> texts = new HashSet<>(sent);
    window.forEach(
        (slot, message) -> {
          Optional.ofNullable(slot.turnId()).ifPresent(turns::add);
          Optional.ofNullable(message.text()).ifPresent(texts::add);
        });
    return episode ->
        episode.scope().conversation().equals(scope.conversation())
            && (turns.contains(episode.turnId()) || texts.contains(episode.text()));
  }

  private void lost(CompletedTurn turn, Throwable cause) {
    warn(
        "A turn of "
            + turn.scope()
            + " could not be recorded ("
            + lostTurns.incrementAndGet()
            + " so far).",
        cause);
    context.listeners().tell(listener -> listener.turnLost(cause));
  }

  /** Our own failures explain themselves; only others need a stack trace. */
  private static void warn(String what, Throwable cause) {
    if (cause instanceof EngramException) {
      log.warn("{} {}", what, cause.getMessage());
    } else {
      log.warn("{}", what, cause);
    }
  }

  private EngramException late() {
    return EngramException.retryable(
        "Memory did not answer within the deadline of " + deadline.toMillis() + " ms.", null);
  }

  private EngramException down() {
    return EngramException.retryable("The store " + location() + " is down.", null);
  }
}
