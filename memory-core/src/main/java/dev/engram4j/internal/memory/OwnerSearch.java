package dev.engram4j.internal.memory;

import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.QueryEmbedder;
import dev.engram4j.internal.journal.Indexable;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.recall.SearchIndex;
import dev.engram4j.internal.support.Workers;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Brings an owner's search index up to its view, and lends it out. An index that was built from
 * cards lacks most vectors. So a search is run again with those that it has missed, until it misses
 * none, and its result is then that of a whole index.
 */
final class OwnerSearch {
  /** Each round follows up what the one before has found, and two or three are usual. */
  private static final int MOST_ROUNDS = 10;

  private final @Nullable VectorFetcher fetcher;
  private final CardFetcher cards;

  /**
   * What a search has returned.
   *
   * @param hadVectors false if it ran without some that are stored
   * @param knewInstructions false if those may include an instruction's, or its withdrawal's
   */
  record Result<T>(T found, boolean hadVectors, boolean knewInstructions) {}

  private record Round<T>(
      T found,
      long incarnation,
      List<Indexable> missed,
      boolean hasMissedInstructions,
      boolean hasDormant) {}

  OwnerSearch(@Nullable QueryEmbedder embedder, Workers workers, BooleanSupplier crowded) {
    fetcher = embedder == null ? null : new VectorFetcher(embedder, workers, crowded);
    cards = new CardFetcher(embedder == null ? "" : embedder.embeddings().id(), workers);
  }

  /** Starts fetching what a search of a journal will need once that has loaded. */
  void prepare(OwnerJournal journal, Calibration calibration) {
    cards.start(journal, calibration);
  }

  /** Runs a search on the view as it stands, under its read lock, perhaps several times. */
  <T> Result<T> search(
      OwnerJournal journal,
      Calibration calibration,
      Patience patience,
      BiFunction<OwnerState, SearchIndex, T> search) {
    boolean mayWake = true;
    for (int rounds = 1; ; rounds++) {
      build(journal, calibration);
      boolean hasVectors = fetcher == null || fetcher.attach(journal, patience);
      Round<T> round = run(journal, hasVectors, search).orElse(null);
      if (round == null) {
        continue;
      }
      if (fetcher == null || round.missed().isEmpty() || !mayWake || !journal.hasBlobs()) {
        journal.reweigh();
        if (round.hasDormant()) {
          journal.askForUpkeep();
        }
        return new Result<>(
            round.found(),
            hasVectors && round.missed().isEmpty(),
            (hasVectors || !journal.hasBlobs()) && !round.hasMissedInstructions());
      }
      // Once time is up, a last round has those that have come by then.
      Patience wait = round.hasMissedInstructions() ? patience.utmost() : patience;
      mayWake =
          fetcher.wake(journal, round.incarnation(), round.missed(), wait) && rounds < MOST_ROUNDS;
    }
  }

  private void build(OwnerJournal journal, Calibration calibration) {
    while (!journal.readIndex((state, bounded) -> bounded.isCurrent(state, calibration))) {
      if (journal.hasBlobs()
          && journal.readIndex((state, bounded) -> bounded.wantsCards(state, calibration))) {
        cards.offer(journal, calibration);
      }
      journal.changeIndex((state, bounded) -> bounded.update(state, calibration, fetcher != null));
      if (!journal.readIndex((state, bounded) -> bounded.isPartial())) {
        return;
      }
      Optional.ofNullable(fetcher).ifPresent(ahead -> ahead.start(journal));
    }
  }

  /** Returns nothing if the index has been discarded meanwhile. */
  private static <T> Optional<Round<T>> run(
      OwnerJournal journal, boolean hasVectors, BiFunction<OwnerState, SearchIndex, T> search) {
    return journal.readIndex(
        (state, bounded) ->
            bounded
                .index()
                .map(
                    index -> {
                      if (hasVectors) {
                        bounded.served();
                      }
                      return new Round<>(
                          search.apply(state, index),
                          state.incarnation(),
                          Indexable.at(state, index.missed().stream()),
                          index.hasMissedInstructions(),
                          index.hasDormant());
                    }));
  }
}
