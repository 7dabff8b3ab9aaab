package dev.engram4j.internal.memory;

import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.embed.QueryEmbedder;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.journal.BoundedSearchIndex.Coverage;
import dev.engram4j.internal.journal.Indexable;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.support.Batches;
import dev.engram4j.internal.support.Workers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives an owner's index the vectors that it lacks. Many stored ones are fetched once for all who
 * need them, and that goes on after a turn has stopped waiting.
 */
final class VectorFetcher {
  private static final Logger log = LoggerFactory.getLogger(VectorFetcher.class);

  // Recall embeds the last few things that were said itself, if the background has not yet. After a
  // chat turn that costs nothing, since the message was embedded as its query. Under heavy load it
  // takes only vectors that exist already, or each turn would add to that load.
  private static final int FRESH_LOOKBACK = 8;
  private static final int FRESH_MOST = 3;
  private static final int FRESH_CHARS = 1_000;

  private static final int BATCH = 300;

  private final QueryEmbedder embedder;
  private final BooleanSupplier crowded;
  private final Workers workers;
  private final Map<OwnerJournal, CompletableFuture<Boolean>> running = new ConcurrentHashMap<>();

  /** Items that lack vectors, as one incarnation of their owner's state has them. */
  private record Wanted(long incarnation, List<Indexable> items) {
    Wanted(OwnerState state, Stream<Long> serials) {
      this(state.incarnation(), Indexable.at(state, serials));
    }
  }

  VectorFetcher(QueryEmbedder embedder, Workers workers, BooleanSupplier crowded) {
    this.embedder = embedder;
    this.workers = workers;
    this.crowded = crowded;
  }

  /** Returns false if a turn's patience ended before all stored vectors were attached. */
  boolean attach(OwnerJournal journal, Patience patience) {
    boolean isComplete = journal.hasBlobs() && attachStored(journal, patience);
    embedFresh(journal, patience.forEmbedder());
    return isComplete;
  }

  /**
   * Fetches the vectors that a search has missed, and returns false if a turn's patience ended
   * first.
   */
  boolean wake(OwnerJournal journal, long incarnation, List<Indexable> missed, Patience patience) {
    return patience.outlasts(
        workers.submit(() -> attachAll(journal, incarnation, StoredVectors.ALL, missed)));
  }

  private boolean attachStored(OwnerJournal journal, Patience patience) {
    for (Coverage coverage : StoredVectors.ALL) {
      for (Wanted next = lacking(journal, coverage, BATCH + 1);
          !next.items().isEmpty();
          next = lacking(journal, coverage, BATCH + 1)) {
        // A glimpse that waited for its vectors would be as late as the load.
        if (next.items().size() <= BATCH && !journal.isGlimpse()) {
          attachAll(journal, next.incarnation(), List.of(coverage), next.items());
        } else if (!patience.outlasts(fetchingAll(journal))) {
          return false;
        }
      }
    }
    return true;
  }

  /**
   * Fetches for an index that is still being built. A failure is left for {@link #attach} to meet.
   */
  void start(OwnerJournal journal) {
    if (journal.hasBlobs()) {
      var unused = fetchingAll(journal);
    }
  }

  private CompletableFuture<Boolean> fetchingAll(OwnerJournal journal) {
    CompletableFuture<Boolean> ours = new CompletableFuture<>();
    CompletableFuture<Boolean> theirs = running.putIfAbsent(journal, ours);
    if (theirs != null) {
      return theirs;
    }
    var unused = ours.whenComplete((done, failure) -> running.remove(journal));
    workers.complete(ours, () -> fetchAll(journal));
    return ours;
  }

  private boolean fetchAll(OwnerJournal journal) {
    Wanted wholes = lacking(journal, Coverage.WHOLE, Integer.MAX_VALUE);
    for (Coverage coverage : StoredVectors.ALL) {
      Wanted all =
          coverage == Coverage.WHOLE ? wholes : lacking(journal, coverage, Integer.MAX_VALUE);
      attachAll(journal, all.incarnation(), List.of(coverage), all.items());
    }
    journal.reweigh();
    return true;
  }

  /**
   * Returns the first items without these vectors, as far as indexing has stored them. A glimpse
   * does not know how far that is.
   */
  private Wanted lacking(OwnerJournal journal, Coverage coverage, int limit) {
    String task =
        coverage == Coverage.WHOLE
            ? embedder.embeddings().task()
            : embedder.embeddings().sentenceTask();
    return journal.readIndex(
        (state, bounded) ->
            new Wanted(
                state,
                bounded
                    .lacking(coverage)
                    .headSet(journal.isOffline() ? Long.MAX_VALUE : state.progress(task), true)
                    .stream()
                    .limit(limit)));
  }

  private boolean attachAll(
      OwnerJournal journal, long incarnation, List<Coverage> coverages, List<Indexable> items) {
    return workers.ahead(
        Batches.of(items, BATCH),
        batch -> StoredVectors.read(journal, embedder.embeddings(), coverages, batch),
        read -> {
          read.attachTo(journal, incarnation);
          return true;
        });
  }

  private void embedFresh(OwnerJournal journal, long deadline) {
    Wanted fresh =
        journal.readIndex(
            (state, bounded) ->
                new Wanted(
                    state,
                    bounded.lacking(Coverage.WHOLE).descendingSet().stream()
                        .limit(FRESH_LOOKBACK)
                        .filter(serial -> isWorthWaitingFor(state, serial))
                        .limit(FRESH_MOST)));
    MemoryScope owner = journal.owner();
    Map<Long, Vectors> vectors = new HashMap<>();
    try {
      for (Indexable item : fresh.items()) {
        Optional<Vectors> found =
            crowded.getAsBoolean()
                ? embedder.embeddings().kept(owner, item.role(), item.text())
                : Optional.of(embedder.embed(owner, item.role(), item.text(), deadline, false));
        found.ifPresent(present -> vectors.put(item.serial(), present));
      }
    } catch (EngramException e) {
      log.debug("Fresh memories of {} are found by keyword only.", owner, e);
    }
    if (!vectors.isEmpty()) {
      journal.changeIndex(
          (state, bounded) -> {
            if (state.incarnation() == fresh.incarnation()) {
              bounded.attach(Coverage.WHOLE, vectors);
            }
          });
    }
  }

  private static boolean isWorthWaitingFor(OwnerState state, long serial) {
    Episode episode = state.episodes().bySerial().get(serial);
    if (episode != null) {
      return (episode.role() == Role.USER || episode.role() == Role.APPLICATION)
          && episode.text().length() <= FRESH_CHARS;
    }
    FactChange fact = state.facts().changes().get(serial);
    return fact != null && fact.episodeId() == null && fact.text().length() <= FRESH_CHARS;
  }
}
