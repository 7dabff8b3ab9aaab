package dev.engram4j.internal.memory;

import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.recall.Cards;
import dev.engram4j.internal.store.format.Segment;
import dev.engram4j.internal.support.Batches;
import dev.engram4j.internal.support.Workers;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Gives an index that is about to be built the cards in its owner's checkpoint. Thread-safe. */
final class CardFetcher {
  /** The {@linkplain Segment#size size} of the segments that are asked for in one call. */
  private static final int BATCH_SIZE = 2_500;

  private final String embedderId;
  private final Workers workers;

  /** The cards of the journals that are loading, by their blobs. */
  private final Map<OwnerJournal, CompletableFuture<Map<String, Cards>>> early =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .weakKeys()
          .<OwnerJournal, CompletableFuture<Map<String, Cards>>>build()
          .asMap();

  /** Takes an empty id if there is no embedder. */
  CardFetcher(String embedderId, Workers workers) {
    this.embedderId = embedderId;
    this.workers = workers;
  }

  /** Fetches the cards of a journal while it loads. A few are as quick to fetch afterwards. */
  void start(OwnerJournal journal, Calibration calibration) {
    journal.whileLoading(
        segments -> {
          if (segments.stream().mapToInt(Segment::size).sum() > BATCH_SIZE) {
            early.computeIfAbsent(
                journal,
                same -> workers.submit(() -> read(journal, usable(segments, calibration))));
          }
        });
  }

  void offer(OwnerJournal journal, Calibration calibration) {
    Map<String, Cards> byBlob = new HashMap<>();
    Optional.ofNullable(early.remove(journal)).map(Workers::join).ifPresent(byBlob::putAll);
    List<Segment> wanted =
        journal.readCached(state -> usable(state.checkpoint().segments(), calibration));
    byBlob.putAll(
        read(
            journal, wanted.stream().filter(one -> !byBlob.containsKey(one.cardsBlob())).toList()));
    journal.changeIndex(
        (state, bounded) -> {
          Cards all = new Cards();
          for (String blob : wanted.stream().map(Segment::cardsBlob).toList()) {
            if (!byBlob.containsKey(blob)) {
              state.checkpoint().spoil(blob);
            } else if (state.checkpoint().names(blob)) {
              all.addAll(byBlob.get(blob));
            }
          }
          bounded.offer(all, calibration);
        });
    if (!wanted.stream().map(Segment::cardsBlob).allMatch(byBlob::containsKey)) {
      journal.askForUpkeep();
    }
  }

  private List<Segment> usable(Collection<Segment> segments, Calibration calibration) {
    String kind = Cards.kind(embedderId, calibration);
    return segments.stream().filter(segment -> segment.cards().equals(kind)).toList();
  }

  private Map<String, Cards> read(OwnerJournal journal, List<Segment> segments) {
    Map<String, Cards> all = new HashMap<>();
    workers.ahead(
        Batches.of(segments, Integer.MAX_VALUE, BATCH_SIZE, Segment::size),
        batch -> {
          Map<String, Cards> some = new HashMap<>();
          journal
              .getBlobs(batch.stream().map(Segment::cardsBlob).toList())
              .forEach((key, bytes) -> some.put(key, Cards.fromBytes(bytes)));
          return some;
        },
        some -> {
          all.putAll(some);
          return true;
        });
    return all;
  }
}
