package dev.engram4j.internal.memory;

import dev.engram4j.EngramException;
import dev.engram4j.Role;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.QueryEmbedder;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.journal.BoundedSearchIndex.Part;
import dev.engram4j.internal.journal.Indexable;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.recall.SearchIndex;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.support.Workers;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings an owner's search index up to its view, fetching stored vectors, and lends it out. */
public final class OwnerSearch {
  private static final Logger log = LoggerFactory.getLogger(OwnerSearch.class);

  // Recall embeds the last few things that were said itself, if the background has not yet. That is
  // free after a chat turn, whose message was embedded as its query, and rare otherwise. In a crowd
  // it takes only what is free, or each turn would add to the load that holds the background up.
  private static final int FRESH_LOOKBACK = 8;
  private static final int FRESH_MOST = 3;
  private static final int FRESH_CHARS = 1_000;

  private final @Nullable QueryEmbedder embedder;
  private final @Nullable VectorFetcher fetcher;
  private final BooleanSupplier crowded;

  OwnerSearch(@Nullable QueryEmbedder embedder, Workers workers, BooleanSupplier crowded) {
    this.embedder = embedder;
    this.fetcher = embedder == null ? null : new VectorFetcher(embedder.embeddings(), workers);
    this.crowded = crowded;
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
    boolean hasVectors = true;
    boolean searched = false;
    while (!searched) {
      if (!journal.readIndex((state, bounded) -> bounded.isCurrent(state, calibration))) {
        journal.changeIndex(
            (state, bounded) -> bounded.update(state, calibration, embedder != null));
      }
      if (journal.readIndex((state, bounded) -> bounded.isPartial())) {
        Optional.ofNullable(fetcher).ifPresent(ahead -> ahead.start(journal));
        continue;
      }
      if (embedder != null && fetcher != null) {
        hasVectors = fetcher.attach(journal, patience);
        embedFresh(journal, embedder, patience.forEmbedder());
      }
      boolean isComplete = hasVectors;
      searched =
          journal.readIndex(
              (state, bounded) -> {
                if (isComplete && bounded.index().isPresent()) {
                  bounded.served();
                }
                bounded.index().ifPresent(index -> search.accept(state, index));
                return bounded.index().isPresent();
              });
    }
    journal.reweigh();
    return hasVectors;
  }

  /** Hands fresh vectors to the index, if the owner has one, so that it need not fetch them. */
  public static void offer(
      OwnerJournal journal,
      long incarnation,
      Calibration calibration,
      Map<Long, Vectors> wholes,
      Map<Long, Vectors> sentences) {
    journal.changeIndex(
        (state, bounded) -> {
          if (bounded.index().isPresent() && state.incarnation() == incarnation) {
            bounded.update(state, calibration, true);
            bounded.attach(Part.SENTENCES, sentences);
            bounded.attach(Part.WHOLE, wholes);
          }
        });
  }

  private void embedFresh(OwnerJournal journal, QueryEmbedder embedder, long deadline) {
    WantedItems fresh =
        journal.readIndex(
            (state, bounded) ->
                WantedItems.of(
                    state,
                    bounded.lacking(Part.WHOLE).descendingSet().stream()
                        .limit(FRESH_LOOKBACK)
                        .filter(serial -> isWorthWaitingFor(state, serial))
                        .limit(FRESH_MOST)));
    Map<Long, Vectors> vectors = new HashMap<>();
    try {
      for (Indexable item : fresh.items()) {
        Optional<Vectors> found =
            crowded.getAsBoolean()
                ? embedder.embeddings().kept(journal.owner(), item.role(), item.text())
                : Optional.of(
                    embedder.embed(journal.owner(), item.role(), item.text(), deadline, false));
        found.ifPresent(present -> vectors.put(item.serial(), present));
      }
    } catch (EngramException e) {
      log.debug("Fresh memories of {} are found by keyword only.", journal.owner(), e);
    }
    if (!vectors.isEmpty()) {
      journal.changeIndex(
          (state, bounded) -> {
            if (state.incarnation() == fresh.incarnation()) {
              bounded.attach(Part.WHOLE, vectors);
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
    FactChange statement = state.facts().statements().get(serial);
    return statement != null
        && statement.episodeId() == null
        && statement.text().length() <= FRESH_CHARS;
  }
}
