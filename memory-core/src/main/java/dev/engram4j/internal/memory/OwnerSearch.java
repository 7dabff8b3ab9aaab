package dev.engram4j.internal.memory;

import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.QueryEmbedder;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.recall.SearchIndex;
import dev.engram4j.internal.support.Workers;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Brings an owner's search index up to its view, fetching stored vectors, and lends it out. */
final class OwnerSearch {
  private final @Nullable VectorFetcher fetcher;

  OwnerSearch(@Nullable QueryEmbedder embedder, Workers workers, BooleanSupplier crowded) {
    fetcher = embedder == null ? null : new VectorFetcher(embedder, workers, crowded);
  }

  /**
   * Runs a search on the view as it stands, under its read lock.
   *
   * @return false if it ran before all stored vectors were in the index
   */
  boolean search(
      OwnerJournal journal,
      Calibration calibration,
      Patience patience,
      BiConsumer<OwnerState, SearchIndex> search) {
    while (true) {
      if (!journal.readIndex((state, bounded) -> bounded.isCurrent(state, calibration))) {
        journal.changeIndex(
            (state, bounded) -> bounded.update(state, calibration, fetcher != null));
      }
      if (journal.readIndex((state, bounded) -> bounded.isPartial())) {
        Optional.ofNullable(fetcher).ifPresent(ahead -> ahead.start(journal));
        continue;
      }
      boolean hasVectors = fetcher == null || fetcher.attach(journal, patience);
      boolean searched =
          journal.readIndex(
              (state, bounded) -> {
                if (hasVectors && bounded.index().isPresent()) {
                  bounded.served();
                }
                bounded.index().ifPresent(index -> search.accept(state, index));
                return bounded.index().isPresent();
              });
      if (searched) {
        journal.reweigh();
        return hasVectors;
      }
    }
  }
}
