package dev.engram4j.internal.chat;

import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.Turn;
import dev.engram4j.internal.journal.Manifest;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.memory.Patience;
import dev.engram4j.internal.memory.Recaller;
import dev.engram4j.internal.memory.Recorder;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.CircuitBreaker;
import dev.engram4j.internal.support.Listeners;
import dev.engram4j.internal.support.Workers;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.Windows;
import dev.engram4j.spi.store.Store;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the two halves of a chat turn under the deadline, and lets the chat outlive their failure.
 */
public final class DeadlineGateway implements ChatGateway {
  private static final Logger log = LoggerFactory.getLogger(DeadlineGateway.class);

  private final OwnerCache owners;
  private final Store store;
  private final Listeners listeners;
  private final Recaller recaller;
  private final Recorder recorder;
  private final Workers workers;
  private final StoredWindows windows;
  private final TemporaryWindows temporaryWindows;
  private final CircuitBreaker breaker;
  private final TurnQueue queue;
  private final ColdStart coldStart;
  private final Clock clock;
  private final Duration deadline;
  private final boolean failTurns;

  private final AtomicLong lostTurns = new AtomicLong();

  /** How long a chat waits for memory, and whether it fails without. */
  public record Policy(Duration deadline, boolean failTurns) {}

  public DeadlineGateway(
      OwnerCache owners,
      Store store,
      Listeners listeners,
      Policy policy,
      Recaller recaller,
      Recorder recorder,
      Workers workers,
      StoredWindows windows,
      TemporaryWindows temporaryWindows,
      Clock clock) {
    this.clock = clock;
    this.owners = owners;
    this.store = store;
    this.listeners = listeners;
    this.recaller = recaller;
    this.recorder = recorder;
    this.workers = workers;
    this.windows = windows;
    this.temporaryWindows = temporaryWindows;
    this.breaker =
        new CircuitBreaker(
            "The store " + store.location(), policy.deadline(), workers.background(), this::ping);
    this.queue = new TurnQueue(new QueueSink(), workers, breaker, clock);
    this.coldStart = new ColdStart(recaller, workers, policy.deadline());
    this.deadline = policy.deadline();
    this.failTurns = policy.failTurns();
  }

  @Override
  public Briefing before(
      MemoryScope scope,
      @Nullable Query query,
      boolean withWindow,
      Set<String> sent,
      Optional<Continuity> continuity) {
    boolean wantsWindow = withWindow && scope.conversation().isPresent();
    Since since = now(scope);
    if (query == null && !wantsWindow) {
      return new Briefing(List.of(), Optional.empty(), since);
    }
    if (!failTurns && breaker.isOpen()) {
      listeners.tell(listener -> listener.recallSkipped(down()));
      return new Briefing(List.of(), Optional.empty(), since);
    }
    TurnsUnderWay earlier = new TurnsUnderWay(queue.underWay(scope.owner()));
    if (earlier.askToForget()) {
      listeners.tell(listener -> listener.recallSkipped(forgetting(scope)));
      return new Briefing(List.of(), Optional.empty(), since);
    }
    CompletableFuture<Digest> digest = new CompletableFuture<>();
    CompletableFuture<Briefing> read = new CompletableFuture<>();
    CompletableFuture<List<SentMessage>> window = new CompletableFuture<>();
    try {
      OwnerJournal journal = owners.of(scope);
      long began = System.nanoTime();
      boolean isCold = !journal.isWarm();
      CompletableFuture<Optional<Recollection>> found =
          query == null
              ? window.thenApply(held -> Optional.empty())
              : recall(journal, scope, query, window, sent, digest::join).thenApply(Optional::of);
      workers.complete(
          window,
          () -> {
            journal.catchUp();
            continuity.ifPresent(history -> windows.follow(scope, history));
            List<SentMessage> held =
                wantsWindow
                    ? earlier.after(
                        WindowEditor.readForModel(journal, scope), scope, erasedAt(journal))
                    : List.of();
            digest.complete(query == null ? Digest.NONE : Digest.read(journal, scope, held, sent));
            read.complete(
                new Briefing(
                    SentMessage.messagesOf(held),
                    Optional.empty(),
                    new Since(since.time(), journal.sequence(), true),
                    digest.join()));
            return held;
          });
      var unused =
          window.whenComplete(
              (held, failure) ->
                  Optional.ofNullable(failure).ifPresent(read::completeExceptionally));
      if (isCold && (query == null || !failTurns)) {
        Optional<Briefing> standIn =
            coldStart.standIn(
                new ColdStart.ColdTurn(
                    journal, scope, query, wantsWindow, earlier, since.time(), began, read, found));
        if (standIn.isPresent()) {
          if (query != null) {
            listeners.tell(listener -> listener.recallDegraded(loading(scope)));
          }
          return standIn.get();
        }
      }
      Workers.await(found, began + deadline.toNanos() - System.nanoTime());
      Optional<Recollection> recollection = resultOf(found);
      return resultOf(read).with(recollection);
    } catch (RuntimeException e) {
      listeners.tell(listener -> listener.recallSkipped(e));
      if (failTurns) {
        throw e;
      }
      warn("A turn of " + scope + " goes on without memory.", e);
      if (hasSucceeded(read)) {
        return read.join();
      }
      breaker.startProbe();
      return new Briefing(List.of(), Optional.empty(), since);
    }
  }

  private static Instant erasedAt(OwnerJournal journal) {
    return journal.readCached(state -> state.erasures().lastTime());
  }

  @Override
  public Since now(MemoryScope scope) {
    return new Since(clock.instant(), owners.lastSeen(scope), false);
  }

  @Override
  public <T> Optional<T> byDeadline(Supplier<T> work) {
    if (!failTurns && breaker.isOpen()) {
      return Optional.empty();
    }
    CompletableFuture<T> done = workers.submit(work);
    Workers.await(done, deadline.toNanos());
    return failTurns || hasSucceeded(done) ? Optional.of(resultOf(done)) : Optional.empty();
  }

  @Override
  public Optional<Turn> after(CompletedTurn given) {
    CompletedTurn turn = given.begun(given.since().orElseGet(() -> now(given.scope())));
    CompletableFuture<Turn> written = failTurns ? writeOnce(turn) : queue.add(turn);
    try {
      Workers.await(written, deadline.toNanos());
      return Optional.of(resultOf(written));
    } catch (RuntimeException e) {
      if (failTurns) {
        throw e;
      }
      if (!written.isDone()) {
        breaker.startProbe();
        warn("A turn of " + turn.scope() + " is still being recorded.", e);
      }
      return Optional.empty();
    }
  }

  @Override
  public Turn save(List<WindowMessage> earlier, CompletedTurn turn) {
    return record(turn, earlier, Optional.empty());
  }

  /** Tries the queued turns now, and waits for that up to a time. */
  public void flush(Duration patience) {
    queue.flush(patience);
  }

  /** Gives the queued turns a last chance, and counts the rest as lost. */
  public void close(Duration grace) {
    queue.close(grace);
  }

  private Turn record(
      CompletedTurn turn, @Nullable List<WindowMessage> earlier, Optional<Instant> firstTried) {
    if (turn.isListed()) {
      windows.listById(turn.scope());
    }
    var edit =
        new Recorder.WindowEdit(earlier, turn.window(), turn.maxMessages(), turn.foreignWindow());
    return recorder.record(
        turn.scope(),
        turn.episodes(),
        turn.key(),
        edit,
        new Recorder.Delivery(turn.since(), firstTried, turn.isPart()));
  }

  @Override
  public ChatGateway temporary() {
    return new TemporaryGateway(this, temporaryWindows);
  }

  @Override
  public boolean isTemporary() {
    return false;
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
  public String redact(String text) {
    return recaller.redact(text);
  }

  @Override
  public int countTokens(String text) {
    return recaller.countTokens(text);
  }

  private void ping() {
    store.read(Manifest.JOURNAL, 1, 1);
  }

  /**
   * With a remote store, the query is embedded while the window is read, which hides the network's
   * latency. A local store is read first, on the same thread, since a second thread would only take
   * a core from the embedder.
   */
  private CompletableFuture<Recollection> recall(
      OwnerJournal journal,
      MemoryScope scope,
      Query query,
      CompletableFuture<List<SentMessage>> window,
      Set<String> sent,
      Supplier<Digest> digest) {
    Patience patience = Patience.ofTurn(deadline, failTurns);
    Supplier<Recollection> recall =
        () ->
            recaller.recall(
                journal,
                scope,
                query,
                patience,
                () -> alreadySent(scope, Workers.join(window), sent).or(digest.get()::shows));
    return store.isRemote() ? workers.submit(recall) : window.thenApply(unused -> recall.get());
  }

  private static boolean hasSucceeded(CompletableFuture<?> work) {
    return work.isDone() && !work.isCompletedExceptionally();
  }

  /** A turn whose chat fails with it is not queued, since the application may send it again. */
  private CompletableFuture<Turn> writeOnce(CompletedTurn turn) {
    return workers
        .submit(() -> record(turn, null, Optional.empty()))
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

  private <T> T resultOf(CompletableFuture<T> work) {
    if (!work.isDone()) {
      throw late();
    }
    return Workers.join(work);
  }

  private static Predicate<Episode> alreadySent(
      MemoryScope scope, List<SentMessage> window, Set<String> sent) {
    Set<String> turns = new HashSet<>();
    Set<String> texts = new HashSet<>(sent);
    for (SentMessage held : window) {
      Optional.ofNullable(held.turnId()).ifPresent(turns::add);
      Optional.ofNullable(held.message().text()).ifPresent(texts::add);
    }
    return episode ->
        episode.scope().conversation().equals(scope.conversation())
            && ((turns.contains(episode.turnId()) && episode.scope().agent().equals(scope.agent()))
                || texts.contains(episode.text()));
  }

  private void lost(CompletedTurn turn, Throwable cause) {
    warn(
        "A turn of "
            + turn.scope()
            + " could not be recorded ("
            + lostTurns.incrementAndGet()
            + " so far).",
        cause);
    listeners.tell(listener -> listener.turnLost(cause));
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

  private static EngramException loading(MemoryScope scope) {
    return EngramException.retryable(
        "The memory of " + scope.owner() + " is still being loaded.", null);
  }

  private static EngramException forgetting(MemoryScope scope) {
    return EngramException.retryable(
        "A request of " + scope.owner() + " to forget is still being stored.", null);
  }

  private EngramException down() {
    return EngramException.retryable("The store " + store.location() + " is down.", null);
  }

  private final class QueueSink implements TurnQueue.Sink {
    @Override
    public Turn store(CompletedTurn turn, Optional<Instant> firstTried) {
      return record(turn, null, firstTried);
    }

    @Override
    public void queued(CompletedTurn turn, EngramException cause) {
      if (!breaker.isOpen()) {
        warn("A turn of " + turn.scope() + " is queued, to be recorded later.", cause);
      }
      listeners.tell(listener -> listener.turnQueued(cause));
    }

    @Override
    public void lost(CompletedTurn turn, Throwable cause) {
      DeadlineGateway.this.lost(turn, cause);
    }
  }
}
