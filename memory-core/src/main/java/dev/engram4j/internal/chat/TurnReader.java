package dev.engram4j.internal.chat;

import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.internal.erase.Asker;
import dev.engram4j.internal.erase.Requests;
import dev.engram4j.internal.erase.Ruling;
import dev.engram4j.internal.journal.Glimpse;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.memory.Patience;
import dev.engram4j.internal.memory.Recaller;
import dev.engram4j.internal.memory.Settings;
import dev.engram4j.internal.recall.Focus;
import dev.engram4j.internal.recall.Recall;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.support.Workers;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one way in which a turn reads its owner. It catches up on the store once, reads the window
 * and the digest, and recalls. That runs on other threads, so that the turn can leave at its
 * deadline with the best that there is by then:
 *
 * <ol>
 *   <li>everything;
 *   <li>for an owner who is still being loaded, the window and the pinned facts;
 *   <li>if recall is late or fails, the window and the digest;
 *   <li>nothing.
 * </ol>
 */
record TurnReader(
    OwnerCache owners,
    Recaller recaller,
    Requests requests,
    StoredWindows windows,
    Deadline deadline,
    Settings settings) {
  private static final Logger log = LoggerFactory.getLogger(TurnReader.class);

  /** The share of the deadline after which a turn asks for a glimpse. Small owners load sooner. */
  private static final double BEFORE_GLIMPSE = 0.05;

  /** The share after which recall has no chance, unless the journal has been read by then. */
  private static final double FOR_JOURNAL = 0.5;

  /**
   * What a turn asks for.
   *
   * @param query null to recall nothing
   * @param sent the texts of other messages that the model is sent, which the block leaves out
   * @param history a history to check. If it has broken off, the conversation first starts anew.
   */
  record Request(
      MemoryScope scope,
      @Nullable Query query,
      boolean wantsWindow,
      Set<String> sent,
      Optional<Continuity> history,
      Optional<Utterance> said) {}

  /** The user's own words in a turn, which may ask to have something forgotten. */
  record Utterance(String turnId, Optional<String> speaker, String text) {}

  /** Reads by the deadline, as if the owner's turns that are under way were stored already. */
  Briefing read(Request request, TurnsUnderWay earlier, Since since) {
    if (deadline.skipsStore()) {
      return skip("The store " + owners.store().location() + " is down.", since);
    }
    if (earlier.askToForget(requests)) {
      return skip(
          "A request of " + request.scope().owner() + " to forget is still being stored.", since);
    }
    CompletableFuture<Briefing> conversation = new CompletableFuture<>();
    try {
      return new OneRead(request, earlier, since.time(), conversation).result();
    } catch (RuntimeException e) {
      settings.listeners().tell(listener -> listener.recallSkipped(e));
      if (deadline.failsTurns()) {
        throw e;
      }
      Deadline.warn("A turn of " + request.scope() + " goes on without memory.", e);
      if (Deadline.hasSucceeded(conversation)) {
        return conversation.join();
      }
      deadline.breaker().startProbe();
      return Briefing.of(List.of(), since);
    }
  }

  private Briefing skip(String reason, Since since) {
    settings
        .listeners()
        .tell(listener -> listener.recallSkipped(EngramException.retryable(reason, null)));
    return Briefing.of(List.of(), since);
  }

  /** One turn's attempt to read its owner. */
  private final class OneRead {
    private final long began = System.nanoTime();
    private final Patience patience = Patience.ofTurn(deadline.length(), deadline.failsTurns());
    private final Workers workers = deadline.workers();
    private final Request request;
    private final MemoryScope scope;
    private final OwnerJournal journal;
    private final TurnsUnderWay earlier;
    private final Instant time;

    /** The briefing without its recall, which is there as soon as the journal is loaded. */
    private final CompletableFuture<Briefing> conversation;

    OneRead(
        Request request,
        TurnsUnderWay earlier,
        Instant time,
        CompletableFuture<Briefing> conversation) {
      this.request = request;
      this.scope = request.scope();
      this.journal = owners.of(scope);
      this.earlier = earlier;
      this.time = time;
      this.conversation = conversation;
    }

    Briefing result() {
      boolean mayStandIn = !journal.isWarm() && (request.query() == null || !deadline.failsTurns());
      CompletableFuture<Briefing> whole = workers.submit(this::readAll);
      Optional<Briefing> standIn = mayStandIn ? standInFor(whole) : Optional.empty();
      if (standIn.isEmpty()) {
        await(whole, 1);
        return deadline.resultOf(whole);
      }
      if (request.query() != null) {
        String reason = "The memory of " + scope.owner() + " is still being loaded.";
        settings
            .listeners()
            .tell(listener -> listener.recallDegraded(EngramException.retryable(reason, null)));
      }
      return standIn.get();
    }

    /**
     * A remote store is read while the query is embedded, which hides the network's latency. A
     * local one is read first, since a second thread would only take a core from the embedder.
     */
    private Briefing readAll() {
      Query query = request.query();
      if (query != null && owners.store().isRemote()) {
        workers.complete(conversation, this::readConversation);
      } else {
        Workers.join(conversation.completeAsync(this::readConversation, Runnable::run));
      }
      Optional<Recollection> found =
          Optional.ofNullable(query)
              .map(asked -> recaller.recall(journal, scope, asked, patience, this::alreadySent));
      return Workers.join(conversation).with(found);
    }

    private Briefing readConversation() {
      journal.catchUp();
      request.history().ifPresent(history -> windows.follow(scope, history));
      Optional<Ruling> ruling = request.said().flatMap(this::rule);
      History history =
          journal.readCached(state -> History.of(state, scope, request.sent(), settings::redact));
      List<SentMessage> window =
          request.wantsWindow()
              ? earlier.after(
                  WindowEditor.read(journal, scope),
                  scope,
                  journal.readCached(state -> state.erasures().lastTime()))
              : List.of();
      Digest digest =
          request.query() == null
              ? Digest.NONE
              : Digest.read(journal, scope, window, history.stillSent(request.sent()));
      return new Briefing(
          window,
          digest,
          Optional.empty(),
          new Since(time, journal.sequence(), true),
          ruling,
          history);
    }

    /**
     * A request must not overtake earlier turns, so behind those it is left to its turn's write.
     */
    private Optional<Ruling> rule(Utterance said) {
      Asker asker = Asker.now(scope, said.speaker(), said.turnId(), time);
      String message = settings.redact(Focus.margins(said.text()));
      return earlier.anyWaits()
          ? requests.consider(asker, message)
          : requests.honour(asker, message);
    }

    /** Waits for the conversation, and tells which episodes the model gets anyway. */
    private Recaller.Context alreadySent() {
      Briefing read = Workers.join(conversation);
      Set<String> turns = new HashSet<>();
      Set<String> texts = new HashSet<>(read.history().stillSent(request.sent()));
      for (SentMessage held : read.window()) {
        Optional.ofNullable(held.turnId()).ifPresent(turns::add);
        Optional.ofNullable(held.message().text()).ifPresent(texts::add);
      }
      Predicate<Episode> isInHistory =
          episode ->
              episode.scope().conversation().equals(scope.conversation())
                  && ((turns.contains(episode.turnId())
                          && episode.scope().agent().equals(scope.agent()))
                      || texts.contains(episode.text()));
      return new Recaller.Context(isInHistory.or(read.digest()::shows), read.ruling());
    }

    /**
     * Waits up to the deadline. If the whole reading is late, returns the window and the pinned
     * facts: from the journal if that is loaded, and else from a glimpse of it.
     */
    private Optional<Briefing> standInFor(CompletableFuture<Briefing> whole) {
      await(whole, BEFORE_GLIMPSE);
      if (whole.isDone()) {
        return Optional.empty();
      }
      CompletableFuture<Briefing> fromGlimpse =
          journal.isLoaded()
              ? new CompletableFuture<>()
              : inBackground(() -> journal.glimpse(scope).map(this::fromGlimpse));
      CompletableFuture<Briefing> fromJournal = inBackground(() -> Optional.of(fromJournal()));
      await(conversation, FOR_JOURNAL);
      if (conversation.isDone()) {
        Workers.await(whole, patience.forSpaces() - System.nanoTime());
      }
      await(CompletableFuture.anyOf(whole, fromJournal, fromGlimpse), 1);
      return whole.isDone()
          ? Optional.empty()
          : Stream.of(fromJournal, fromGlimpse)
              .filter(CompletableFuture::isDone)
              .findFirst()
              .map(CompletableFuture::join);
    }

    private Briefing fromJournal() {
      return Workers.join(conversation).with(journal.readCached(this::pinned).map(Recall::finish));
    }

    private Briefing fromGlimpse(Glimpse glimpse) {
      List<SentMessage> window =
          request.wantsWindow()
              ? earlier.after(glimpse.window(scope), scope, glimpse.erasedAt())
              : List.of();
      return Briefing.of(window, new Since(time, glimpse.sequence(), true))
          .with(pinned(glimpse.state()).map(Recall::finish));
    }

    private Optional<Recall> pinned(OwnerState state) {
      return Optional.ofNullable(request.query())
          .map(query -> recaller.pinned(state, scope, query));
    }

    /**
     * The result is completed only if the work gives one. The whole reading reports any failure.
     */
    private CompletableFuture<Briefing> inBackground(Supplier<Optional<Briefing>> work) {
      CompletableFuture<Briefing> result = new CompletableFuture<>();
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
      return result;
    }

    /** Waits until the work ends or a share of the deadline has passed. */
    private void await(CompletableFuture<?> work, double share) {
      Workers.await(work, began + (long) (share * deadline.length().toNanos()) - System.nanoTime());
    }
  }
}
