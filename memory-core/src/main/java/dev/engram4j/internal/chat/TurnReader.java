package dev.engram4j.internal.chat;

import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Role;
import dev.engram4j.internal.erase.Asker;
import dev.engram4j.internal.erase.Notices;
import dev.engram4j.internal.erase.Ruling;
import dev.engram4j.internal.journal.Glimpse;
import dev.engram4j.internal.journal.OfflineOwners;
import dev.engram4j.internal.journal.OfflineView;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.memory.Patience;
import dev.engram4j.internal.memory.Settings;
import dev.engram4j.internal.recall.Recall;
import dev.engram4j.internal.support.Workers;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one way in which a turn reads its owner. That runs on other threads, so that the turn can
 * leave at its deadline with the best that there is by then:
 *
 * <ol>
 *   <li>everything;
 *   <li>for an owner who is still being loaded, what a {@link Glimpse} has;
 *   <li>if recall is late or fails, the window and the digest;
 *   <li>if the store is late or fails, what the cache has, with the waiting turns on top.
 * </ol>
 */
final class TurnReader {
  private static final Logger log = LoggerFactory.getLogger(TurnReader.class);

  /** The share of the deadline after which a turn looks how its owner's load is going. */
  private static final double FIRST_LOOK = 0.05;

  /** The share after which recall has no chance, unless the journal has been read by then. */
  private static final double FOR_JOURNAL = 0.65;

  /** The share after which it asks for a glimpse anyway. Sooner, that would only slow the load. */
  private static final double BEFORE_GLIMPSE = 0.4;

  /** The share for which a turn waits for the better of its stand-ins. */
  private static final double FOR_BEST = 0.9;

  private final Access online;
  private final Function<OfflineOwners, Access> parts;
  private final OfflineOwners cachedOwners;
  private final Access offline;
  private final TurnQueue queue;
  private final Deadline deadline;
  private final Settings settings;

  /** Takes what makes the parts for journals that store nothing. */
  TurnReader(
      Access online,
      Function<OfflineOwners, Access> parts,
      TurnQueue queue,
      Deadline deadline,
      Settings settings) {
    this.online = online;
    this.parts = parts;
    this.cachedOwners = OfflineOwners.cached(online.owners(), settings.serveCachedFor());
    this.offline = parts.apply(cachedOwners);
    this.queue = queue;
    this.deadline = deadline;
    this.settings = settings;
  }

  /**
   * What a turn asks for.
   *
   * @param since the moment of asking
   * @param query null to recall nothing
   * @param sent the texts of other messages that the model is sent, which the block leaves out
   * @param history a history to check. If it has broken off, the conversation first starts anew.
   */
  record Request(
      MemoryScope scope,
      Since since,
      @Nullable Query query,
      boolean wantsWindow,
      Set<String> sent,
      Optional<Continuity> history,
      Optional<Utterance> said) {}

  /** The user's own words in a turn, which may ask to have something forgotten. */
  record Utterance(String turnId, Optional<String> speaker, String text) {}

  Access online() {
    return online;
  }

  Deadline deadline() {
    return deadline;
  }

  /** Reads by the deadline. */
  Briefing read(Request request) {
    OneRead read = new OneRead(request);
    try {
      return read.fromStore();
    } catch (RuntimeException e) {
      if (deadline.failsTurns()) {
        settings.listeners().tell(listener -> listener.recallSkipped(e));
        throw e;
      }
      return read.after(e);
    }
  }

  /** One turn's attempt to read its owner. Not thread-safe. */
  private final class OneRead implements JournalPass.Source {
    private final long began = System.nanoTime();
    private final Patience patience = Patience.ofTurn(deadline.length(), deadline.failsTurns());
    private final Workers workers = deadline.workers();
    private final Request request;
    private final MemoryScope scope;
    private final JournalPass stored;

    /** Taken before anything is read, so that each turn is here, in what is read, or in both. */
    private final List<WaitingTurn> waiting;

    private @Nullable JournalPass cached;
    private boolean hasPast;

    OneRead(Request request) {
      this.request = request;
      this.scope = request.scope();
      this.waiting = queue.of(scope.owner());
      this.stored = new JournalPass(online, request, patience, settings);
    }

    @Override
    public OwnerJournal open() {
      return online.owners().settled(scope);
    }

    @Override
    public Optional<Ruling> rule(Asker asker, String message) {
      return online.requests().honour(asker, message);
    }

    @Override
    public Since since(OwnerJournal journal) {
      return journal.since(request.since().time(), true);
    }

    Briefing fromStore() {
      if (deadline.skipsStore()) {
        throw EngramException.retryable(
            "The store " + online.owners().store().location() + " is down.", null);
      }
      OwnerJournal journal = online.owners().of(scope);
      boolean mayStandIn = !journal.isWarm() && (request.query() == null || !deadline.failsTurns());
      stored.start(this, workers);
      List<CompletableFuture<Briefing>> standIns = mayStandIn ? standIns(journal) : List.of();
      await(CompletableFuture.anyOf(stored.conversation, stored.whole), FOR_JOURNAL);
      if (stored.conversation.isDone()) {
        Workers.await(stored.whole, patience.forSpaces() - System.nanoTime());
      } else if (!deadline.failsTurns()) {
        startCached();
      }
      if (!standIns.isEmpty()) {
        await(CompletableFuture.anyOf(stored.whole, standIns.get(0)), FOR_BEST);
      }
      await(
          CompletableFuture.anyOf(
              Stream.concat(Stream.of(stored.whole), standIns.stream())
                  .toArray(CompletableFuture<?>[]::new)),
          1);
      Optional<CompletableFuture<Briefing>> standIn =
          standIns.stream()
              .filter(CompletableFuture::isDone)
              .reduce((best, other) -> isRuled() ? other : best);
      if (stored.whole.isDone() || standIn.isEmpty()) {
        return deadline.resultOf(stored.whole);
      }
      if (request.query() != null) {
        String reason = "The memory of " + scope.owner() + " is still being loaded.";
        settings
            .listeners()
            .tell(listener -> listener.recallDegraded(EngramException.retryable(reason, null)));
      }
      return standIn.get().join().noting(Notices.NO_PAST);
    }

    /** Returns what is left once the store has failed or is late. */
    Briefing after(RuntimeException failure) {
      boolean isKnown = deadline.skipsStore();
      JournalPass best = stored;
      if (!Deadline.hasSucceeded(stored.conversation)) {
        deadline.breaker().startProbe();
        best = startCached();
        await(best.whole, 1);
      }
      boolean isServed = hasPast && best.equals(cached) && Deadline.hasSucceeded(best.whole);
      if (isServed && failure instanceof EngramException cause) {
        settings.listeners().tell(listener -> listener.recallDegraded(cause));
      } else {
        settings.listeners().tell(listener -> listener.recallSkipped(failure));
      }
      if (!isKnown) {
        Deadline.warn(
            "A turn of %s goes on %s."
                .formatted(scope, isServed ? "from the cache" : "without its memory"),
            failure);
      }
      return Stream.of(best.whole, best.conversation)
          .filter(Deadline::hasSucceeded)
          .findFirst()
          .map(CompletableFuture::join)
          .orElseGet(() -> Briefing.of(List.of(), request.since()))
          .noting(isServed ? Notices.NOT_CURRENT : Notices.NO_PAST);
    }

    private JournalPass startCached() {
      if (cached != null) {
        return cached;
      }
      JournalPass reading = new JournalPass(offline, request, patience, settings);
      cached = reading;
      Optional<OfflineView> view =
          cachedOwners.viewIfOpen(scope).filter(known -> known.isWhole() || !waiting.isEmpty());
      if (view.isEmpty()) {
        reading.whole.complete(Briefing.of(List.of(), request.since()));
        return reading;
      }
      hasPast = view.get().isWhole();
      return reading.start(
          new OfflineSource(view.get(), offline, waiting, request.since()), workers);
    }

    /**
     * Starts what can stand in for the whole reading, unless that is quick, and returns the best
     * first. A glimpse has more than the pinned facts of a journal whose index is not built yet.
     */
    private List<CompletableFuture<Briefing>> standIns(OwnerJournal journal) {
      await(stored.whole, FIRST_LOOK);
      if (!journal.loadsSlowly()) {
        await(stored.whole, BEFORE_GLIMPSE);
      }
      if (stored.whole.isDone()) {
        return List.of();
      }

      CompletableFuture<Briefing> fromJournal =
          inBackground(
              () ->
                  Optional.of(
                      Workers.join(stored.conversation)
                          .with(journal.readCached(this::pinned).map(Recall::finish))));
      Stream<String> asked =
          waiting.stream()
              .flatMap(one -> one.turn.episodes().stream())
              .filter(draft -> draft.role() == Role.USER)
              .map(EpisodeDraft::text);
      // A part of the past may hold a mention of what is to be forgotten, and not the thing itself.
      if (asked.anyMatch(online.requests()::isPlain)) {
        return List.of(fromJournal);
      }
      return List.of(
          inBackground(() -> journal.glimpse(scope).map(glimpse -> fromGlimpse(journal, glimpse))),
          fromJournal);
    }

    /** Returns whether the journal has been read, and had an answer to a request in the message. */
    private boolean isRuled() {
      return Deadline.hasSucceeded(stored.conversation)
          && stored.conversation.join().ruling().isPresent();
    }

    private Briefing fromGlimpse(OwnerJournal journal, Glimpse glimpse) {
      // In a crowd, the cores suffice only for the standing part.
      boolean isLean = online.owners().isCrowded();
      OfflineOwners owners =
          OfflineOwners.glimpsed(
              online.owners(), journal, glimpse, episode -> !isLean || episode.role() == Role.USER);
      Access access = parts.apply(owners);
      Since since = new Since(request.since().time(), glimpse.sequence(), glimpse.erasedAt(), true);
      // The last erasure may have stopped the turns that began before it.
      List<WaitingTurn> later =
          waiting.stream()
              .filter(one -> one.turn.since().time().isAfter(glimpse.erasedAt()))
              .toList();
      Request plain =
          new Request(
              scope,
              request.since(),
              Optional.ofNullable(request.query())
                  .map(query -> forGlimpse(query, isLean))
                  .orElse(null),
              request.wantsWindow(),
              request.sent(),
              Optional.empty(),
              Optional.empty());
      return Workers.join(
          new JournalPass(access, plain, patience, settings)
              .start(new OfflineSource(owners.view(scope), access, later, since), workers)
              .whole);
    }

    private Query forGlimpse(Query query, boolean isLean) {
      if (online.requests().isPlain(query.text())) {
        return query.budget(0);
      }
      return isLean ? query.text("").limit(0) : query;
    }

    private Optional<Recall> pinned(OwnerState state) {
      return Optional.ofNullable(request.query())
          .map(query -> online.recaller().pinned(state, scope, query));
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
