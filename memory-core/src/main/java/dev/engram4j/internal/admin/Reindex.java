package dev.engram4j.internal.admin;

import dev.engram4j.admin.ProgressListener;
import dev.engram4j.admin.ReindexResult;
import dev.engram4j.internal.embed.Calibrator;
import dev.engram4j.internal.embed.Embeddings;
import dev.engram4j.internal.journal.Indexable;
import dev.engram4j.internal.journal.Manifest;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.Task.Urgency;
import dev.engram4j.internal.store.StoreExtras;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.LiveTurns;
import dev.engram4j.internal.support.Stage;
import dev.engram4j.internal.tasks.Claims;
import dev.engram4j.internal.tasks.Indexing;
import dev.engram4j.internal.tasks.VectorWriter;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.store.Store;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives every memory the vectors of an embedder, and then hands the store over to it. The new
 * vectors lie beside the old, so the store works with its old embedder until the very end, and
 * instances that are running keep working after that.
 */
final class Reindex {
  record ReindexReport(long memories, long embedded, List<String> skipped)
      implements ReindexResult {}

  private final Store store;
  private final Embeddings embeddings;
  private final Indexing indexing;
  private long embedded;

  private Reindex(Store store, Embedder embedder, boolean isEncrypted) {
    this.store = store;
    this.embeddings = new Embeddings(embedder);
    this.indexing =
        new Indexing(
            new VectorWriter(
                embeddings,
                new Calibrator(embeddings, store),
                store,
                isEncrypted ? null : StoreExtras.of(store).catalog().orElse(null),
                new LiveTurns(Runtime.getRuntime().availableProcessors())),
            new Claims(Clock.systemUTC()));
  }

  /** Embeds what has no vectors of this embedder yet, which also repairs a store that lost some. */
  static ReindexResult run(
      Store store, Embedder embedder, @Nullable KeyProvider keys, ProgressListener listener) {
    Inventory.manifestOf(store);
    Manifest.admit(store, null, keys);
    Reindex reindex = new Reindex(store, embedder, keys != null);
    Inventory inventory = new Inventory(store, keys, listener);
    Stage stage = Stage.begin(listener, "Embedding", inventory.memories());
    inventory.forEach((journal, memories) -> reindex.embed(journal, memories, stage));
    Manifest.update(store, before -> new Manifest(reindex.embeddings.id(), before.keyCheck()));
    return new ReindexReport(
        inventory.memories(), reindex.embedded, List.copyOf(inventory.skipped()));
  }

  /** Deletes the vectors of all embedders but the store's own, and returns how many there were. */
  static long prune(Store store, ProgressListener listener) {
    String embedder = Inventory.manifestOf(store).embedder();
    if (embedder == null) {
      return 0;
    }
    String tag = Names.embedderTag(embedder);
    List<String> journals = Inventory.journalsOf(store);
    long pruned = 0;
    Stage stage = Stage.begin(listener, "Pruning", journals.size());
    for (String journal : journals) {
      List<String> obsolete =
          store.blobKeys(journal).stream()
              .filter(Names::isVectorBlob)
              .filter(key -> !key.startsWith(Names.vectorBlob(Names.serialOfBlob(key), tag)))
              .toList();
      store.deleteBlobs(journal, obsolete);
      pruned += obsolete.size();
      stage.advance(1);
    }
    return pruned;
  }

  private void embed(OwnerJournal journal, List<Indexable> memories, Stage stage) {
    Set<String> stored = new HashSet<>(store.blobKeys(journal.name()));
    List<Indexable> lacking =
        memories.stream().filter(memory -> !stored.contains(keyOf(memory))).toList();
    if (!lacking.isEmpty()) {
      rewind(journal, lacking.get(0).serial() - 1);
    }
    embedded += lacking.size();

    int done = 0;
    while (true) {
      long progress = journal.readCached(state -> state.progress(embeddings.task()));
      int before = done;
      while (done < memories.size() && memories.get(done).serial() <= progress) {
        done++;
      }
      stage.advance(done - before);
      // Memories written during this run are left to the running instances. Otherwise it would
      // never finish with a busy owner.
      if (done == memories.size() || !indexing.isPending(journal)) {
        return;
      }
      indexing.step(journal, Urgency.FLUSHING);
    }
  }

  private String keyOf(Indexable memory) {
    return memory.isEmbeddedWhole()
        ? embeddings.blobKey(memory.serial())
        : embeddings.sentenceBlobKey(memory.serial());
  }

  /**
   * Moves the indexing tasks' progress back, because the journal may record as embedded what has
   * since been pruned.
   */
  private void rewind(OwnerJournal journal, long upTo) {
    journal.upkeep(
        (state, change) -> {
          for (String task : List.of(embeddings.task(), embeddings.sentenceTask())) {
            if (state.progress(task) > upTo) {
              change.add(new Entry.Progress(task, upTo));
            }
          }
          return true;
        });
  }
}
