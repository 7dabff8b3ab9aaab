package dev.engram4j.internal.memory;

import dev.engram4j.internal.embed.Embeddings;
import dev.engram4j.internal.embed.VectorCodec;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.journal.BoundedSearchIndex.Part;
import dev.engram4j.internal.journal.Indexable;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.support.Batches;
import dev.engram4j.internal.support.Workers;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Attaches the stored vectors that an owner's index lacks. Many are fetched once for all who need
 * them, and that goes on after a turn has stopped waiting.
 */
final class VectorFetcher {
  private static final int BATCH = 600;
  private static final int BATCHES_AHEAD = 2;

  /** Sentences come first, or they would borrow their episode's vectors only to give them up. */
  private static final List<Part> PARTS = List.of(Part.SENTENCES, Part.WHOLE);

  private final Embeddings embeddings;
  private final Workers workers;
  private final Map<OwnerJournal, CompletableFuture<Boolean>> running = new ConcurrentHashMap<>();

  private record Fetched(Map<Long, Vectors> vectors, List<Long> spoilt) {}

  VectorFetcher(Embeddings embeddings, Workers workers) {
    this.embeddings = embeddings;
    this.workers = workers;
  }

  /** Returns false if a turn's patience ended before all were attached. */
  boolean attach(OwnerJournal journal, Patience patience) {
    for (Part part : PARTS) {
      for (WantedItems next = lacking(journal, part, BATCH + 1);
          !next.items().isEmpty();
          next = lacking(journal, part, BATCH + 1)) {
        if (next.items().size() <= BATCH) {
          attach(journal, part, next.incarnation(), fetch(journal, part, next.items()));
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
    var unused = fetchingAll(journal);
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
    WantedItems wholes = lacking(journal, Part.WHOLE, Integer.MAX_VALUE);
    for (Part part : PARTS) {
      WantedItems all = part == Part.WHOLE ? wholes : lacking(journal, part, Integer.MAX_VALUE);
      Deque<CompletableFuture<Fetched>> ahead = new ArrayDeque<>();
      for (List<Indexable> batch : Batches.of(all.items(), BATCH)) {
        ahead.add(workers.submit(() -> fetch(journal, part, batch)));
        if (ahead.size() > BATCHES_AHEAD) {
          attach(journal, part, all.incarnation(), Workers.join(ahead.remove()));
        }
      }
      ahead.forEach(batch -> attach(journal, part, all.incarnation(), Workers.join(batch)));
    }
    journal.reweigh();
    return true;
  }

  /** Returns the first items without these vectors, as far as indexing has stored them. */
  private WantedItems lacking(OwnerJournal journal, Part part, int limit) {
    String task = part == Part.WHOLE ? embeddings.task() : embeddings.sentenceTask();
    return journal.readIndex(
        (state, bounded) ->
            WantedItems.of(
                state,
                bounded.lacking(part).headSet(state.progress(task), true).stream().limit(limit)));
  }

  private Fetched fetch(OwnerJournal journal, Part part, List<Indexable> items) {
    Map<String, byte[]> blobs =
        journal.getBlobs(items.stream().map(item -> keyOf(item, part)).toList());
    Fetched fetched = new Fetched(new LinkedHashMap<>(), new ArrayList<>());
    for (Indexable item : items) {
      read(item, part, blobs.get(keyOf(item, part)))
          .ifPresentOrElse(
              found -> fetched.vectors().put(item.serial(), found),
              () -> fetched.spoilt().add(item.serial()));
    }
    return fetched;
  }

  private static void attach(OwnerJournal journal, Part part, long incarnation, Fetched fetched) {
    journal.changeIndex(
        (state, bounded) -> {
          if (state.incarnation() == incarnation) {
            bounded.attach(part, fetched.vectors());
            fetched.spoilt().forEach(serial -> bounded.spoil(part, serial));
          }
        });
    if (!fetched.spoilt().isEmpty()) {
      journal.askForUpkeep();
    }
  }

  private String keyOf(Indexable item, Part part) {
    return part == Part.WHOLE
        ? embeddings.blobKey(item.serial())
        : embeddings.sentenceBlobKey(item.serial());
  }

  /**
   * Returns nothing if the vectors must be made again. An episode of one sentence has no blob for
   * it.
   */
  private static Optional<Vectors> read(Indexable item, Part part, byte @Nullable [] blob) {
    if (blob != null) {
      return VectorCodec.read(blob, item.text());
    }
    return part == Part.SENTENCES && item.sentences().isEmpty()
        ? Optional.of(Embeddings.none())
        : Optional.empty();
  }
}
